/* Reads the program's memory through pointers that may be bad. The kernel always does the copying:
   any check that came before a plain load could be overtaken by another thread's munmap. Signals
   need not be blocked. */
#ifndef SLED_VALUES_PEER_H
#define SLED_VALUES_PEER_H

#include "os/system.h"

enum {
    PEER_PAGE = 4096, /* no processor's is smaller */
    PEER_LINE = 64,
    PEER_LINES = 2,
};

enum peer_way {
    PEER_UNTRIED,
    PEER_BY_CALL, /* process_vm_readv */
    PEER_BY_FILE, /* /proc's file of the memory */
    PEER_NO_WAY,
};

/* For one hit. Neighbouring fields, and paths that begin alike, share its lines. */
struct peer {
    enum peer_way way;
    int file;
    uint64_t start_ticks;
    unsigned lines_read;
    uintptr_t addresses[PEER_LINES];
    uint8_t lines[PEER_LINES][PEER_LINE];
};

static inline void peer_begin(struct peer *peer)
{
    peer->way = PEER_UNTRIED;
    peer->lines_read = 0;
}

/* The bytes must lie within one PEER_PAGE. */
bool peer_read(struct peer *peer, uintptr_t address, void *bytes, size_t size);

/* Up to 8 bytes, from anywhere. */
bool peer_read_number(struct peer *peer, uintptr_t address, size_t size, uint64_t *number);

/* Unless the way is still untried: charges the time, and warns if there was no way. */
void peer_end(const struct peer *peer);

/* Closes the file, if it is open, as a session ends or starts. */
void peer_reset(void);

/* Under LOCK_CONTROL. Has a forked child close it at once, since it shows the parent's memory. */
void peer_watch_forks(void);

#endif
