/* Which calls another thread has open, found without stopping it or adding to its work. Call in a
   job, inside session_enter, from threads_visit; and on one thread at a time. */
#ifndef SLED_RECORDER_SNAPSHOT_PEEK_H
#define SLED_RECORDER_SNAPSHOT_PEEK_H

#include "recorder/log/log.h"
#include "session/thread.h"

struct peek {
    struct thread *thread;
    struct thread_progress progress;
    struct log log;             /* a copy, as of its latest job */
    const struct stack *stack;  /* the one that it runs on */
    const struct frame *frames; /* of that stack; 1 to progress.depth are open */
    uint32_t own_depth;         /* of its own stack, if that is another */
};

/* False if the thread is in a job just now. What is read from `frames` afterwards is to be trusted
   only as far as peek_confirm says. */
bool peek_begin(struct peek *calls, struct thread *thread);

/* Tells how many of the outermost frames have stayed open since peek_begin. False if the
   thread has run a job since, after which nothing that was read holds. */
bool peek_confirm(struct peek *calls, uint32_t *depth);

#endif
