/* A process that is killed cannot say when. So `record` watches the locks on its run's traces, and
   states in each that has no ending when its writer was last known to live. */
#ifndef SLED_TOOLS_LOCK_WATCH_H
#define SLED_TOOLS_LOCK_WATCH_H

#include "util/xalloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct lifetime {
    int file;
    uint64_t alive_ns;
};

struct lifetimes {
    ARRAY(struct lifetime) living;
};

/* Whether a writer has the lock on this trace. */
bool lifetimes_is_held(int file);

void lifetimes_add(struct lifetimes *lifetimes, const char *path);

/* Takes over the descriptor, unless it is -1. */
void lifetimes_add_file(struct lifetimes *lifetimes, int file);
void lifetimes_check(struct lifetimes *lifetimes);

/* The last check, which frees them. `killed`, unless it is 0, lived until `end_ns`. */
void lifetimes_finish(struct lifetimes *lifetimes, pid_t killed, uint64_t end_ns);

#endif
