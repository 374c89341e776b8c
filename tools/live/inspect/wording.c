/* Says what the scene's codes mean. */
#include "live/inspect/wording.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "live/refusal.h"

char *wording_gap(const struct seen_thread *thread)
{
    switch (thread->glimpse.gap) {
    case GAP_NO_TABLES:
        return xalloc_string("this code has no unwinding tables, or the stack is damaged");
    case GAP_TOO_DEEP:
        return xalloc_format("only %d frames are read", SCENE_MOST_FRAMES);
    case GAP_MINDS_STOP:
        return xalloc_string("the rest needs the thread's registers, and a stop could cut its "
                             "system call short");
    case GAP_NOT_STOPPED:
        return thread->glimpse.error == ETIMEDOUT
                   ? xalloc_string("the thread is stuck in the kernel, and cannot be stopped")
                   : refusal_explain(thread->id, thread->glimpse.error);
    default:
        return NULL;
    }
}

const char *wording_no_ages(const struct seen_thread *thread)
{
    return thread->glimpse.calls == CALLS_MUTED     ? "it is ignored, or recording is paused"
           : thread->glimpse.calls == CALLS_IN_FLUX ? "the recorder was changing them"
                                                    : NULL;
}

char *wording_descriptor(const struct seen_thread *thread)
{
    char *link = xalloc_format("/proc/%d/fd/%d", thread->id, thread->wait.descriptor);
    char target[PATH_MAX];
    const ssize_t size = readlink(link, target, sizeof target);

    free(link);
    return size > 0 ? xalloc_format("%.*s", (int)size, target) : NULL;
}

const char *wording_state(const struct seen_thread *thread)
{
    switch (thread->glimpse.sight.state) {
    case 'T':
    case 't':
        return "stopped";
    case 'D':
        return "uninterruptible";
    default:
        return thread->glimpse.sight.is_blocked ? "waiting" : "running";
    }
}
