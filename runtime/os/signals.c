/* Takes back signals that the runtime's own writes raise. */
#include "os/signals.h"

#include <errno.h>
#include <time.h>

signal_mask signals_pending(void)
{
    signal_mask pending = 0;

    SYSTEM(rt_sigpending, &pending, sizeof pending);
    return pending;
}

void signals_discard_after_write(long result, signal_mask pending_before)
{
    if (result != -EPIPE && result != -EFBIG)
        return;

    const signal_mask raised = (signal_mask)1 << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
    const struct timespec no_wait = {0};

    if (!(pending_before & raised))
        SYSTEM(rt_sigtimedwait, &raised, NULL, &no_wait, sizeof raised);
}
