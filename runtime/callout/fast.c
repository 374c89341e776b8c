/* The straight path from a sled to any sink, with `under`, `depth` and the meter. */
#include "callout/fast.h"

#include "os/clock.h"
#include "callout/steps.h"
#include "callout/task_values.h"

enum {
    BUDGET_TIMED_EVERY = 16,
    ADVICE_TIMED_EVERY = 256,
    ADVICE_REVIEWED_EVERY = 16, /* samples */
    /* One that took longer was probably preempted, and must not stand for its neighbours. */
    LONGEST_SAMPLE_NS = 100000,
};

#define SCRAMBLER 0x9e3779b97f4a7c15U

extern const struct trampolines callout_fast_trampolines
    __attribute__((weak, visibility("hidden")));

static void review_job(void)
{
    struct thread *thread = hot.thread;

    budget_review(&thread->meter, thread->samples, thread->sample_count);
    thread->sample_count = 0;
    budget_settle(&thread->meter, clock_ticks());
}

static void report(struct thread *thread, const struct hit *hit)
{
    enter_sink(tasks_of(thread));
    callout_report(thread, hit);
    leave_callout(tasks_of(thread));
}

static void note_function(struct thread *thread, const struct hit *hit, size_t reviewed_every)
{
    thread->samples[thread->sample_count++] = hit_function(hit);
    if (thread->sample_count >= reviewed_every && !job_run_plain(review_job))
        thread->sample_count = 0;
}

/* A collector's time is measured on a sample of the events, entries and exits alike. The intervals
   vary, or a loop could always put the same event there. */
static void report_timed(struct thread *thread, const struct hit *hit)
{
    const uint32_t every = session_options()->budget ? BUDGET_TIMED_EVERY : ADVICE_TIMED_EVERY;
    /* A function's first call also makes its name, and a muted thread tells the collector nothing.
     */
    const bool typical = *function_handle(hit_function(hit)) &&
                         (session_options()->budget || !tasks_of(thread)->muted);
    const uint64_t start = clock_ticks();

    report(thread, hit);

    const uint64_t ticks = clock_ticks() - start, longest = clock_ns_to_ticks(LONGEST_SAMPLE_NS);

    tasks_of(thread)->untimed = (int32_t)(every / 2 + (start * SCRAMBLER >> 32) % (every - 1));
    if (typical)
        thread->meter.cost_ticks +=
            every * (ticks < longest ? ticks : longest) + meter_least_ticks_of(every);
    if (!session_options()->budget)
        note_function(thread, hit, ADVICE_REVIEWED_EVERY);
}

static void report_metered(struct thread *thread, const struct hit *hit)
{
    if (--tasks_of(thread)->untimed < 0)
        report_timed(thread, hit);
    else
        report(thread, hit);
    if (session_options()->budget && hit_kind(hit) == SLED_EVENT_ENTRY)
        note_function(thread, hit, SLED_COUNT(thread->samples));
}

/* A call that `under` or `depth` leave out has still come this far, and so will its exit. */
static void meter_hidden(struct thread *thread, const struct hit *hit)
{
    if (!session_options()->budget || !tasks_of(thread)->sink->shares_collector)
        return;
    thread->meter.cost_ticks += meter_ticks_of(2);
    note_function(thread, hit, SLED_COUNT(thread->samples));
}

static enum step close_ended(struct thread *thread, const struct hit *hit)
{
    enter_sink(tasks_of(thread));

    const enum step step = callout_close_ended(thread, hit);

    leave_callout(tasks_of(thread));
    return step;
}

/* False if the hit is unusual. */
FAST_INLINE bool take_any(struct thread *thread, const struct hit *hit)
{
    const struct stack *stack = thread->shadow.current;

    if (*function_state(hit_function(hit)) & FUNCTION_ALLOCATOR)
        return false;

    enum step step = narrowing_step(stack, hit);

    if (UNLIKELY(step == STEP_CLOSE))
        step = close_ended(thread, hit);
    if (step == STEP_REPAIR)
        return false;
    if (step == STEP_NOTHING)
        return true;
    if (step == STEP_CALL && session_hides(stack->depth, hit_function(hit))) {
        meter_hidden(thread, hit);
        return true;
    }
    if (step == STEP_JUMP)
        callout_report(thread, hit);
    else if (tasks_of(thread)->sink->shares_collector)
        report_metered(thread, hit);
    else
        report(thread, hit);
    return true;
}

static void take_live(const struct live_hit *live)
{
    if (UNLIKELY(!callout_try_straight(take_any, &live->hit)))
        callout_slow_sled(&live->hit);
}

/* Outside code may run before the values are read. */
static __attribute__((noinline)) void take_with_vectors(const struct live_hit *live)
{
    uint64_t vectors[TARGET_VECTORS];

    context_copy_vectors(vectors);
    take_live(&(struct live_hit){live->hit, vectors});
}

void callout_on_fields(uintptr_t sp, uint32_t tag, uint32_t frame_size, uintptr_t return_address)
{
    const struct live_hit live = {{sp, tag, frame_size, return_address}, NULL};

    if (UNLIKELY(values_are_wanted))
        take_with_vectors(&live);
    else
        take_live(&live);
}

void callout_on_sled(struct hit *hit)
{
    callout_on_fields(hit->sp, hit->tag, hit->frame_size, hit->return_address);
}

void callout_finish(struct thread *thread)
{
    finish_straight(thread);
}

const struct trampolines *callout_choose_trampolines(void)
{
    return &callout_fast_trampolines ? &callout_fast_trampolines : &callout_trampolines;
}
