/* Reads other threads' shadow stacks. A frame that changes meanwhile costs at worst a sample. */
#include "recorder/samples/overdue.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "recorder/snapshot/idle.h"
#include "recorder/snapshot/peek.h"
#include "session/state.h"

enum {
    OVERDUE_SHARE = 8,
};

static struct overdue found;
static uint64_t now;

uint64_t overdue_least_limit_ns(void)
{
    uint64_t limit = session_soonest_stuck_ns();

    for (unsigned item = 1; item <= session.selection.slow.count; item++)
        limit = least(limit, session_slow_ns(item));
    return limit;
}

/* UINT64_MAX if nothing watches it. */
static uint64_t limit_of(const struct frame *frame)
{
    const uint32_t id = frame_function(frame);

    if (!id || id > function_last_id() || function_is_idle(id) || frame_is_over(frame))
        return UINT64_MAX;

    const unsigned slow =
        frame->tag & FRAME_BEGUN_EARLIER ? 0 : (unsigned)*function_role(id) >> ROLE_SLOW_SHIFT;

    return least(slow ? session_slow_ns(slow) : UINT64_MAX,
                 session_watches(id) ? session_stuck_ns(id) : UINT64_MAX);
}

static bool is_overdue(const struct frame *frame, const struct frame *top)
{
    const uint64_t limit = limit_of(frame);

    if (limit == UINT64_MAX || (session_options()->idle && idle_find_within(frame, top)))
        return false;

    const uint64_t start = idle_shifted_start(frame);
    const uint64_t age = now > start ? clock_ticks_to_ns(now - start) : 0;

    if (age < limit / OVERDUE_SHARE) {
        found.next_ns = least(found.next_ns, limit / OVERDUE_SHARE - age);
        return false;
    }
    found.is_any = true;
    found.is_past_limit |= age > limit;
    found.age_ns = least(found.age_ns, age);
    found.limit_ns = least(found.limit_ns, limit);
    return true;
}

static void offer(const struct sighted_thread *thread)
{
    struct sighted_thread *lowest = found.threads;

    if (found.count < OVERDUE_MOST_THREADS) {
        found.threads[found.count++] = *thread;
        return;
    }
    for (struct sighted_thread *at = found.threads; at < found.threads + found.count; at++)
        lowest = at->rank < lowest->rank ? at : lowest;
    if (thread->rank > lowest->rank)
        *lowest = *thread;
}

/* In a job a thread may be changing its frames, but it is then as overdue as it was. */
static void recall(const struct thread_sampling *sampling)
{
    if (sampling->overdue_age_ns) {
        found.is_any = true;
        found.age_ns = least(found.age_ns, sampling->overdue_age_ns);
    }
    if (sampling->tid)
        offer(&(struct sighted_thread){sampling->number, sampling->tid,
                                       .rank = sampling->overdue_age_ns ? UINT64_MAX : now});
}

static void look_at(struct thread *thread)
{
    struct thread_sampling *sampling = &thread->sampling;
    const struct thread_progress before = thread->progress;
    struct peek calls;
    bool overdue = false;
    uint32_t still_open = 0;

    if (thread == hot.thread)
        return;
    if (!peek_begin(&calls, thread)) {
        recall(sampling);
        return;
    }
    sampling->tid = calls.log.capacity ? calls.log.thread.tid : 0;
    sampling->number = calls.log.thread.thread;
    sampling->overdue_age_ns = 0;
    if (!sampling->tid)
        return;

    const struct frame *top = &calls.frames[calls.progress.depth];
    struct sighted_thread sighted = {sampling->number, sampling->tid, .top = *top};

    for (const struct frame *frame = calls.frames + 1; frame <= top; frame++)
        overdue |= is_overdue(frame, top);
    if (!peek_confirm(&calls, &still_open) || calls.frames + still_open != top)
        sighted.top = (struct frame){0};
    if (before.job_edges != calls.progress.job_edges || before.index != calls.progress.index)
        sampling->active_at = now;
    sampling->overdue_age_ns = overdue ? found.age_ns + 1 : 0;
    sighted.rank = overdue ? UINT64_MAX : sampling->active_at;
    offer(&sighted);
}

const struct overdue *overdue_look(void)
{
    now = clock_ticks();
    found.is_any = found.is_past_limit = false;
    found.age_ns = found.limit_ns = found.next_ns = UINT64_MAX;
    found.count = 0;
    if (!session_is_paused())
        threads_visit(look_at);
    return &found;
}
