/* Takes back signals that the runtime's own writes raise. */
#include "base/signals.h"

#include <errno.h>
#include <time.h>

void signals_discard_after_write(long result)
{
    if (result != -EPIPE && result != -EFBIG)
        return;

    const signal_mask raised = (signal_mask)1 << ((result == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
    const struct timespec no_wait = {0};

    SYSTEM(rt_sigtimedwait, &raised, NULL, &no_wait, sizeof raised);
}
