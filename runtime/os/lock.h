/* The runtime's locks. They live in the fork page, so a forked child finds them free. */
#ifndef SLED_OS_LOCK_H
#define SLED_OS_LOCK_H

#include "os/fork_page.h"

/* Take them in this order, and only with signals blocked. A build with -DSLED_DEBUG checks both. */
enum lock {
    LOCK_SESSION, /* starting and stopping, which wait for session_enter's callers */
    LOCK_CONTROL, /* the session, modules and patching */
    LOCK_THREADS,
    LOCK_FIBERS,
    LOCK_STORE,
    LOCK_NAMES,
    LOCK_WRITER,
    LOCK_MEMORY,
    LOCKS,
};

void lock(enum lock which);
void unlock(enum lock which);

#endif
