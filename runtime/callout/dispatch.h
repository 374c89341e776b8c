/* Reports calls to outside code: keeps each thread's tasks equal to its shadow stack, and keeps the
   program from noticing. A frame's stamp is how many calls are open once it has begun. */
#ifndef SLED_CALLOUT_DISPATCH_H
#define SLED_CALLOUT_DISPATCH_H

#include "os/fork_page.h"
#include "session/session.h"
#include "callout/nesting.h"

/* The parts of a struct backend that do not depend on the sink. */
void callout_start(const struct sink *sink);
bool callout_prepare(struct module *module);
void callout_keep_exits(void);
void callout_process_exits(void);
extern const struct thread_part callout_thread_part;

/* The target's trampolines for any sink, and what they call. */
extern const struct trampolines callout_trampolines;
void callout_on_sled(struct hit *hit);
void callout_on_fields(uintptr_t sp, uint32_t tag, uint32_t frame_size, uintptr_t return_address);

/* A sled that a sink's own path has not taken. */
static inline void callout_unusual_sled(uintptr_t sp, uint32_t tag, uint32_t frame_size,
                                        uintptr_t return_address)
{
    callout_on_fields(sp, tag, frame_size, return_address);
}

/* A sled that cannot go straight to the sink. */
void callout_slow_sled(const struct hit *hit);

/* Sends an annotation to the outside collector, in order with the thread's calls. */
void callout_annotate(const struct annotation *annotation);

void callout_flush(struct thread *thread);
void callout_out_of_memory(void);

/* From here the thread's state is the caller's alone: a signal handler's sleds will be deferred. */
static inline void take_guard(struct thread_tasks *tasks, volatile uintptr_t *guard)
{
    *guard = ~(uintptr_t)guard;
    tasks->deferral.guard = guard;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Returns the cancellation that is still to be restored. */
static inline struct cancellation drop_guard_only(struct thread_tasks *tasks)
{
    const struct cancellation held = tasks->cancellation;

    tasks->cancellation = NO_CANCELLATION;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* Pairs with keep_exits_of: whoever finds no guard sees the calls that were opened under it. */
    __atomic_store_n(&tasks->deferral.guard, NULL, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return held;
}

static inline void drop_guard(struct thread_tasks *tasks)
{
    /* An asynchronous one acts at once, so this comes last. */
    cancellation_restore(drop_guard_only(tasks));
}

/* Takes the guard if the thread's sleds may go straight to the sink. The revision is read second,
   so whoever moves it, calls barrier_on_all_threads and then finds no guard knows that the thread
   will see that. */
static inline bool go_straight(struct thread *thread, volatile uintptr_t *guard)
{
    if (UNLIKELY(!thread || tasks_of(thread)->deferral.guard))
        return false;
    take_guard(tasks_of(thread), guard);
    if (LIKELY(thread->callout_revision == __atomic_load_n(&process.revision, __ATOMIC_RELAXED)))
        return true;
    drop_guard(tasks_of(thread));
    return false;
}

static inline void finish_straight(struct thread *thread)
{
    drop_guard(tasks_of(thread));
    if (UNLIKELY(tasks_of(thread)->deferral.queue.first))
        callout_flush(thread);
}

/* The program must see neither outside code's errno nor its cancellation points. Cancellation stays
   disabled until the guard is dropped. */
static inline void enter_callout(struct thread_tasks *tasks)
{
    tasks->saved_error_number = *tasks->error_number;
    cancellation_hold(&tasks->cancellation);
}

static inline void leave_callout(struct thread_tasks *tasks)
{
    *tasks->error_number = tasks->saved_error_number;
}

#endif
