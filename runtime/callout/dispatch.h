/* Reports calls to outside code: keeps each thread's tasks equal to its shadow stack, and keeps the
   program from noticing. A frame's stamp is how many calls are open once it has begun. */
#ifndef SLED_CALLOUT_DISPATCH_H
#define SLED_CALLOUT_DISPATCH_H

#include "os/fork_page.h"
#include "session/session.h"
#include "callout/guard.h"

/* The parts of a struct backend that do not depend on the sink. */
void callout_start(const struct sink *sink);
bool callout_prepare(struct module *module);
void callout_keep_exits(void);
void callout_process_exits(void);
extern const struct thread_part callout_thread_part;

/* A struct live_hit that cannot go straight to the sink. */
void callout_slow_sled(const struct hit *hit);

/* Sends an annotation to the outside collector, in order with the thread's calls. */
void callout_annotate(const struct annotation *annotation);

void callout_flush(struct thread *thread);
void callout_out_of_memory(void);

static inline void finish_straight(struct thread *thread)
{
    drop_guard(tasks_of(thread));
    if (UNLIKELY(tasks_of(thread)->deferral.queue.first ||
                 cancellation_is_held(tasks_of(thread)->cancellation)))
        callout_flush(thread);
}

#endif
