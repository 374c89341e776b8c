/* Has a stopped thread call a function, and then puts it back as it was.

   The call returns into a signal frame that holds the thread's whole state, so the thread finds its
   own way back even if this process dies. As long as this lives, it steps in at that last moment
   and restores the state itself: the kernel then resumes an interrupted sleep for the rest of its
   time, which it would forget at a return from a signal. */
#ifndef SLED_TOOLS_LIVE_REMOTE_CALL_H
#define SLED_TOOLS_LIVE_REMOTE_CALL_H

#include "live/tracee.h"

struct borrowed_thread {
    struct tracee_rest rest;
    struct tracee *tracee;
    uint64_t signal_return; /* as in struct cpu_call */
    /* Asked if a call takes too long: whether it may be dropped where it stands. May be NULL. */
    bool (*may_drop)(const void *context);
    const void *context;
};

enum call_outcome {
    CALL_RETURNED,
    CALL_DROPPED, /* the thread is as it was, but can make no more calls */
    CALL_LEFT,    /* the thread is still in the call, and will come back by itself */
    CALL_NO_THREAD,
};

/* `*result` is that of the last system call that the function made. */
enum call_outcome remote_call(struct borrowed_thread *borrowed, uint64_t function,
                              const uint64_t arguments[CPU_ARGUMENTS], int64_t *result);

#endif
