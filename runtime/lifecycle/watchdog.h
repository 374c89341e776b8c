/* The thread that acts when the program may be doing nothing: it ends a session at its `duration`,
   looks for the calls that `stuck` names, and under a budget samples those that run long. It lives
   only as long as a session that needs it. Call as ordinary code, with no lock held. */
#ifndef SLED_LIFECYCLE_WATCHDOG_H
#define SLED_LIFECYCLE_WATCHDOG_H

#include <stdbool.h>

/* As a session has started. False, after a message, if it needs a watchdog and cannot have one. */
bool watchdog_start(void);

/* As one has ended: waits until its watchdog has gone. */
void watchdog_dismiss(void);

#endif
