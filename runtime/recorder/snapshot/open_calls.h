/* Which calls another thread has open, found without stopping it or adding to its work. Call in a
   job, inside session_enter, from threads_visit; and on one thread at a time. */
#ifndef SLED_RECORDER_SNAPSHOT_OPEN_CALLS_H
#define SLED_RECORDER_SNAPSHOT_OPEN_CALLS_H

#include "recorder/log/log.h"
#include "session/thread.h"

struct open_calls {
    struct thread *thread;
    struct thread_progress progress;
    struct log log;             /* a copy, as of its latest job */
    const struct stack *stack;  /* the one that it runs on */
    const struct frame *frames; /* of that stack; 1 to progress.depth are open */
    uint32_t own_depth;         /* of its own stack, if that is another */
};

/* False if the thread is in a job just now. What is read from `frames` afterwards is to be trusted
   only as far as open_calls_confirm says. */
bool open_calls_begin(struct open_calls *calls, struct thread *thread);

/* Tells how many of the outermost frames have stayed open since open_calls_begin. False if the
   thread has run a job since, after which nothing that was read holds. */
bool open_calls_confirm(struct open_calls *calls, uint32_t *depth);

#endif
