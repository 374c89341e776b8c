/* The straight path from a sled to any sink, with `under`, `depth` and `budget`. */
#include "handlers/foreign.h"

#include "base/clock.h"

enum {
    TIMED_EVERY = 16,
};

static void review_job(struct thread *thread, void *unused)
{
    (void)unused;
    budget_review(&thread->meter, thread->tasks.entries, thread->tasks.entry_count);
    thread->tasks.entry_count = 0;
    budget_retry(clock_ticks());
}

static void report(struct thread *thread, const struct hit *hit)
{
    enter_foreign(&thread->tasks);
    foreign_report(thread, hit);
    leave_foreign(&thread->tasks);
}

/* The sink's time is measured on a sample, and taken to be as much again at the exit. */
static void report_metered_entry(struct thread *thread, const struct hit *hit)
{
    struct thread_tasks *tasks = &thread->tasks;
    const bool timed = tasks->entry_count % TIMED_EVERY == 0 && *function_handle(hit_function(hit));
    const uint64_t start = timed ? clock_ticks() : 0;

    report(thread, hit);
    if (timed)
        thread->meter.cost_ticks += 2 * TIMED_EVERY * (clock_ticks() - start + budget_event_ticks);
    tasks->entries[tasks->entry_count++] = hit_function(hit);
    if (tasks->entry_count == SLED_COUNT(tasks->entries) && !thread_run(review_job, NULL))
        tasks->entry_count = 0;
}

static bool is_hidden(const struct stack *stack, const struct hit *hit)
{
    return session_hides(stack->depth, hit_function(hit)) &&
           (hit_kind(hit) == SLED_EVENT_ENTRY ? stack_expects_entry(stack, hit->sp)
                                              : stack_is_below_top(stack, hit->sp));
}

/* False if the hit is unusual. */
static bool take_straight(struct thread *thread, const struct hit *hit)
{
    const struct stack *stack = thread->shadow.current;

    if (*function_state(hit_function(hit)) & FUNCTION_ALLOCATOR)
        return false;
    if (is_hidden(stack, hit))
        return true;
    if (!stack_expects(stack, hit))
        return false;
    if (session.options.budget && hit_kind(hit) == SLED_EVENT_ENTRY)
        report_metered_entry(thread, hit);
    else
        report(thread, hit);
    return true;
}

void foreign_on_sled(struct hit *hit)
{
    struct thread *thread = hot.thread;
    volatile uintptr_t guard;

    if (LIKELY(go_straight(thread, &guard))) {
        if (LIKELY(take_straight(thread, hit))) {
            finish_straight(thread);
            return;
        }
        drop_guard(&thread->tasks);
    }
    foreign_unusual_sled(hit->sp, hit->tag, hit->gap, hit->return_address);
}

void foreign_on_fields(uintptr_t sp, uint32_t tag, uint32_t gap, uintptr_t return_address)
{
    foreign_on_sled(&(struct hit){sp, tag, gap, return_address});
}
