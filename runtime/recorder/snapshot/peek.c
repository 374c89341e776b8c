/* A thread's depth is in its thread-local storage, which may go away with it. But it follows from
   the depth at its latest job, and the events that its fast path has appended since. A frame is
   rewritten only after the event that ends its call. */
#include "recorder/snapshot/peek.h"

#include "recorder/file/writer.h"
#include "recorder/log/thread_log.h"

/* Moves on to the end of the events. Returns the least depth on the way. */
static uint32_t follow(struct peek *calls)
{
    struct thread_progress *at = &calls->progress;
    uint32_t least = at->depth;

    while (at->index < calls->log.capacity) {
        const uint64_t event =
            __atomic_load_n(&calls->log.window->events[at->index], __ATOMIC_ACQUIRE);
        const unsigned kind = sled_event_kind(event);

        if (kind == SLED_EVENT_NONE)
            break;
        if (kind == SLED_EVENT_ENTRY)
            at->depth++;
        else if (sled_kind_ends_call(kind) && at->depth)
            at->depth--;
        least = at->depth < least ? at->depth : least;
        at->index += 1 + (uint32_t)sled_event_payload_words(event);
    }
    return least;
}

static bool has_run_no_job(const struct peek *calls)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return __atomic_load_n(&calls->thread->job_edges, __ATOMIC_RELAXED) ==
           calls->progress.job_edges;
}

bool peek_begin(struct peek *calls, struct thread *thread)
{
    const uint64_t edges = __atomic_load_n(&thread->job_edges, __ATOMIC_ACQUIRE);

    *calls = (struct peek){.thread = thread,
                           .progress = {.job_edges = edges},
                           .log = *thread_log(thread),
                           .stack = thread->shadow.current};
    calls->frames = calls->stack->frames;
    calls->own_depth = calls->stack == &thread->shadow.own ? 0 : thread->shadow.own.depth;
    if (edges % 2 || !has_run_no_job(calls))
        return false;
    if (calls->log.trace != writer_serial() || calls->log.muted) {
        calls->log.capacity = calls->own_depth = 0;
        return true;
    }
    calls->progress =
        thread->progress.job_edges == edges
            ? thread->progress
            : (struct thread_progress){edges, calls->log.position.index, calls->log.position.depth};
    follow(calls);
    return has_run_no_job(calls);
}

bool peek_confirm(struct peek *calls, uint32_t *depth)
{
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    *depth = follow(calls);
    if (!has_run_no_job(calls))
        return false;
    calls->thread->progress = calls->progress;
    return true;
}
