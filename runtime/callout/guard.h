/* Keeps a thread's tasks whole while outside code runs, with no system call.

   Outside code must not be entered again from a signal handler that has interrupted it, and
   blocking signals at each sled would cost too much. So a sled first takes the thread's *guard*. A
   signal handler's sled that finds it taken is queued (reentry.h), and whoever drops the guard
   reports the queue. */
#ifndef SLED_CALLOUT_GUARD_H
#define SLED_CALLOUT_GUARD_H

#include "callout/layout.h"
#include "callout/outlets.h"

/* From here the thread's state is the caller's alone: a signal handler's sleds will be deferred. */
static inline void take_guard(struct thread_tasks *tasks, volatile uintptr_t *guard)
{
    *guard = (uintptr_t)GUARD_MARK;
    tasks->deferral.guard = guard;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Returns the cancellation that is still to be restored. */
static inline struct cancellation drop_guard_only(struct thread_tasks *tasks)
{
    const struct cancellation held = tasks->cancellation;

    /* A signal handler may hold it at any moment until the guard is gone. */
    if (cancellation_is_held(held))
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

/* The program must see neither outside code's errno nor its cancellation points. Cancellation stays
   disabled until the guard is dropped. */
static inline void enter_callout(struct thread_tasks *tasks)
{
    tasks->saved_error_number = *tasks->error_number;
    cancellation_hold(&tasks->cancellation);
}

/* The same around a sink's own begin or end, where cancellation may need no holding. */
static inline void enter_sink(struct thread_tasks *tasks)
{
    tasks->saved_error_number = *tasks->error_number;
    if (*tasks->cancellation_word)
        outlets_hold(tasks);
}

static inline void leave_callout(struct thread_tasks *tasks)
{
    *tasks->error_number = tasks->saved_error_number;
}

#endif
