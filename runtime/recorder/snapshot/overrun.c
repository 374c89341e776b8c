/* Looks over every stack, as stuck= does. */
#include "recorder/snapshot/overrun.h"

#include "os/clock.h"
#include "recorder/snapshot/idle.h"
#include "recorder/snapshot/peek.h"
#include "session/session.h"
#include "shadow/fibers.h"

enum {
    ATTEMPTS = 8,
};

/* Only the saver uses these. */
static struct overrun found;
static uint64_t horizon_ns;

static void note_start(uint64_t *earliest, uint64_t start)
{
    *earliest = start < *earliest ? start : *earliest;
}

/* The time that `slow` allows, or UINT64_MAX. */
static uint64_t slow_limit(const struct frame *frame)
{
    const uint32_t id = frame_function(frame);
    const unsigned slow = id <= function_last_id() ? *function_role(id) >> ROLE_SLOW_SHIFT : 0;

    return slow && !function_is_idle(id) && !(frame->tag & FRAME_BEGUN_EARLIER)
               ? session_slow_ns(slow)
               : UINT64_MAX;
}

static void search_stack(struct overrun *overrun, const struct frame *frames, uint32_t depth)
{
    for (const struct frame *open = frames + 1; open <= frames + depth; open++) {
        const struct frame frame = *open;
        const uint32_t id = frame_function(&frame);
        const uint64_t slow = slow_limit(&frame);
        const uint64_t stuck = session_watches(id) ? session_stuck_ns(id) : UINT64_MAX;

        if ((slow == UINT64_MAX && stuck == UINT64_MAX) || frame_is_over(&frame) ||
            idle_find_within(open, frames + depth))
            continue;

        const uint64_t start = idle_shifted_start(open);
        const uint64_t age = overrun->seen > start ? clock_ticks_to_ns(overrun->seen - start) : 0;

        if (slow <= age + horizon_ns)
            note_start(&overrun->awaited, start);
        /* One that has jumped to code without sleds may have ended long ago. */
        if ((age > slow || age > stuck) && !(open == frames + depth && frame_has_jumped(&frame)))
            note_start(&overrun->overdue, start);
    }
}

static bool try_thread(struct thread *thread)
{
    struct overrun with = found;
    struct peek calls;
    uint32_t still_open = 0;

    if (!peek_begin(&calls, thread))
        return false;
    search_stack(&with, calls.frames, calls.progress.depth);
    search_stack(&with, thread->shadow.own.frames, calls.own_depth);
    if (!peek_confirm(&calls, &still_open))
        return false;
    found.awaited = with.awaited;
    /* A frame that has been left may have been read half rewritten. */
    with.overdue = found.overdue;
    search_stack(&with, calls.frames, still_open);
    search_stack(&with, thread->shadow.own.frames, calls.own_depth);
    found.overdue = with.overdue;
    return true;
}

/* One that is in a job may be about to report a slow call. */
static void search_thread(struct thread *thread)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++)
        if (try_thread(thread))
            return;
    found.awaited = 0;
}

struct overrun overrun_find(uint64_t soon_ns)
{
    found = (struct overrun){clock_ticks(), UINT64_MAX, UINT64_MAX};
    horizon_ns = soon_ns;
    threads_visit(search_thread);
    fibers_lock(session_serial());
    for (const struct stack *fiber = fibers_from(0); fiber; fiber = fibers_after(fiber))
        if (!fiber->running && !fiber->superseded)
            search_stack(&found, fiber->frames, fiber->depth);
    fibers_unlock();
    return found;
}
