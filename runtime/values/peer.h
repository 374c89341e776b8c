/* Reads the program's memory through pointers that may be bad. The kernel always does the copying:
   any check that came before a plain load could be overtaken by another thread's munmap. Signals
   need not be blocked. */
#ifndef SLED_VALUES_PEER_H
#define SLED_VALUES_PEER_H

#include "os/system.h"

enum {
    /* From a little before an address: its neighbouring fields, or most texts. */
    PEER_WINDOW_SIZE = 256,
    PEER_WINDOWS = 3,
};

enum peer_way {
    PEER_UNTRIED,
    PEER_BY_CALL, /* process_vm_readv */
    PEER_BY_FILE, /* /proc's file of the memory */
    PEER_NO_WAY,
};

/* For one hit. Each window costs a system call, so routes that begin alike share them. */
struct peer {
    enum peer_way way;
    int file;
    uint64_t start_ticks;
    unsigned copies;
    struct peer_window {
        uintptr_t address;
        size_t size;
        uint8_t bytes[PEER_WINDOW_SIZE];
    } windows[PEER_WINDOWS];
};

static inline void peer_begin(struct peer *peer)
{
    peer->way = PEER_UNTRIED;
    peer->copies = 0;
    for (unsigned i = 0; i < PEER_WINDOWS; i++)
        peer->windows[i].address = peer->windows[i].size = 0;
}

/* A copy of `*size` bytes from `address`, at least one, until the next call; or NULL. */
const uint8_t *peer_at(struct peer *peer, uintptr_t address, size_t *size);

/* Up to 8 bytes, from anywhere. */
bool peer_read_number(struct peer *peer, uintptr_t address, size_t size, uint64_t *number);

/* Unless the way is still untried: charges the time, and warns if there was no way. */
void peer_end(const struct peer *peer);

/* Closes the file, if it is open, as a session ends or starts. */
void peer_reset(void);

/* Under LOCK_CONTROL. Has a forked child close it at once, since it shows the parent's memory. */
void peer_watch_forks(void);

#endif
