/* Takes back signals that the runtime's own writes raise. */
#include "os/signals.h"

#include <errno.h>

signal_mask signals_pending(void)
{
    signal_mask pending = 0;

    sys_sigpending(&pending);
    return pending;
}

void signals_discard_after_write(long result, signal_mask pending_before)
{
    if (result != -EPIPE && result != -EFBIG)
        return;

    const signal_mask raised = (signal_mask)1 << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);

    if (!(pending_before & raised))
        sys_sigtake(&raised);
}
