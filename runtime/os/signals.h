/* Keeps signal handlers out while the runtime changes its own state. */
#ifndef SLED_OS_SIGNALS_H
#define SLED_OS_SIGNALS_H

#include "os/system.h"

#include <signal.h>

/* Returns the mask to restore. */
static inline signal_mask signals_block(void)
{
    const signal_mask all = ~(signal_mask)0;
    signal_mask previous = 0;

    sys_sigprocmask(SIG_BLOCK, &all, &previous);
    return previous;
}

static inline void signals_restore(signal_mask mask)
{
    sys_sigprocmask(SIG_SETMASK, &mask, NULL);
}

signal_mask signals_pending(void);

/* Discards the SIGPIPE or SIGXFSZ that a write raised if it ended with `result`: once unblocked,
   it would kill the program. One that was pending before is the program's own, and stays. */
void signals_discard_after_write(long result, signal_mask pending_before);

/* The most that may be blocked around outside code, which runs on the program's stack: if that
   overflows while SIGSEGV is blocked, the program's own handler never runs. */
#define ALL_BUT_FAULTS                                                            \
    (~(signal_mask)(1 << (SIGSEGV - 1) | 1 << (SIGBUS - 1) | 1 << (SIGKILL - 1) | \
                    1 << (SIGSTOP - 1)))

#endif
