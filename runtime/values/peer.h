/* Reads the program's memory through pointers that may be bad. The kernel always does the copying:
   any check that came before a plain load could be overtaken by another thread's munmap. Signals
   need not be blocked. */
#ifndef SLED_VALUES_PEER_H
#define SLED_VALUES_PEER_H

#include "os/system.h"

enum {
    /* From a little before an address: its neighbouring fields, or most texts. */
    PEER_WINDOW_SIZE = 256,
    PEER_WINDOWS = 6,
};

enum peer_way {
    PEER_UNTRIED,
    PEER_BY_CALL, /* process_vm_readv */
    PEER_BY_FILE, /* /proc's file of the memory */
    PEER_NO_WAY,
};

/* If something else writes here meanwhile, the bytes that are read are wrong, and that is all. */
struct peer_room {
    uint8_t windows[PEER_WINDOWS][PEER_WINDOW_SIZE];
};

/* For one hit, and zeros at first but for the room. Each window costs a system call, so routes that
   begin alike share them. */
struct peer {
    struct peer_room *room;
    enum peer_way way;
    int file;
    uint64_t start_ticks; /* unless the way is untried */
    bool is_gathering;    /* a window that is lacking is only noted, for peer_fetch */
    unsigned copies;
    unsigned noted; /* windows, after those that are copied */
    uint16_t sizes[PEER_WINDOWS];
    uintptr_t addresses[PEER_WINDOWS];
};

/* A copy of `*size` bytes from `address`, at least one, until the next call; or NULL. */
const uint8_t *peer_at(struct peer *peer, uintptr_t address, size_t *size);

/* Copies the windows that have been noted, in one system call. False if there were none, so that
   all that was asked for has been given. If not all can be copied so, it ends the gathering. */
bool peer_fetch(struct peer *peer);

/* Up to 8 bytes, from anywhere. */
bool peer_read_number(struct peer *peer, uintptr_t address, size_t size, uint64_t *number);

/* Once a session, says that there was no way. */
void peer_warn(void);

/* Closes the file, if it is open, as a session ends or starts. */
void peer_reset(void);

/* At start-up. A forked child closes the file at once, since that shows its parent's memory. */
void peer_init(void);

#endif
