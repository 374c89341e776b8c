/* A frame's stamp is how many calls outside code holds open once it has begun. */
#include "callout/steps.h"

#include "callout/task_values.h"
#include "shadow/callee.h"
#include "shadow/fibers.h"

static void end_tasks_above(struct thread_tasks *tasks, const struct frame *frame,
                            enum sled_call_kind kind)
{
    while (tasks->open > frame->stamp)
        tasks_end(tasks, kind, NULL);
}

static enum sled_call_kind kind_of_end(const struct frame *frame, enum sled_call_kind kind)
{
    return frame_has_jumped(frame) ? SLED_CALL_TAIL_EXIT : kind;
}

/* `kind` is for a call that has not jumped. */
static void end_top_call(struct thread *thread, enum sled_call_kind kind)
{
    struct stack *stack = thread->shadow.current;

    kind = kind_of_end(stack_top(stack), kind);
    stack_cut(stack, stack->depth - 1);
    end_tasks_above(tasks_of(thread), stack_top(stack), kind);
}

/* The hit is a live one, unless `deferred` has it. */
static __attribute__((noinline)) void end_with_results(struct thread *thread, const struct hit *hit,
                                                       const struct deferred_hit *deferred)
{
    const struct frame *top = stack_top(thread->shadow.current);
    const struct valued_function *const function = values_with_results(top, hit);
    struct thread_tasks *tasks = tasks_of(thread);

    if (!function || !tasks->sink->send_values || tasks->open != top->stamp ||
        tasks->open <= top[-1].stamp)
        return;

    uint64_t words[function->ends[CALL_EXIT].most_words];
    const struct read_values results =
        deferred ? task_values_recall(function, CALL_EXIT, deferred->values)
                 : task_values_read(function, CALL_EXIT, hit, words);

    tasks_end(tasks, kind_of_end(top, SLED_CALL_EXIT), &results);
}

enum step callout_close_ended(struct thread *thread, const struct hit *hit)
{
    enum step step;

    while ((step = narrowing_step(thread->shadow.current, hit)) == STEP_CLOSE)
        end_top_call(thread, SLED_CALL_TAIL_EXIT);
    return step;
}

void callout_end_lapsed(struct thread *thread, const struct frame *last, uint32_t count)
{
    for (; count && frame_has_jumped(last); count--, last--)
        end_tasks_above(tasks_of(thread), last - 1, SLED_CALL_TAIL_EXIT);
}

static __attribute__((noinline)) void send_values(struct thread_tasks *tasks, const struct hit *hit,
                                                  const struct deferred_hit *deferred)
{
    const struct valued_function *const function = valued_function(hit_function(hit));

    if (!function || !tasks->sink->send_values)
        return;

    uint64_t words[1 + function->ends[CALL_ENTRY].most_words];
    const struct read_values values =
        deferred ? task_values_recall(function, CALL_ENTRY, deferred->values)
                 : task_values_read(function, CALL_ENTRY, hit, words);

    tasks->sink->send_values(&values);
}

static inline void begin_call(struct thread *thread, const struct hit *hit,
                              const struct deferred_hit *deferred, bool has_values)
{
    struct stack *stack = thread->shadow.current;
    struct thread_tasks *tasks = tasks_of(thread);
    const uint32_t open = tasks->open;

    if (session_hides(stack->depth, hit_function(hit))) {
        stack_cut(stack, stack->depth);
        return;
    }

    struct frame *frame = stack_push(stack, hit);

    tasks_begin(tasks, hit_function(hit), deferred ? NULL : hit);
    frame->stamp = tasks->open;
    if (has_values && tasks->open > open)
        send_values(tasks, hit, deferred);
}

/* `deferred` is NULL if the hit is still being handled. */
static inline __attribute__((always_inline)) void take_steps(struct thread *thread,
                                                             const struct hit *first,
                                                             const struct deferred_hit *deferred,
                                                             bool has_values)
{
    for (struct hit hit = *first;;) {
        struct frame *top = stack_top(thread->shadow.current);
        const enum step step = step_once_placed(top, &hit);

        if (step == STEP_CALL)
            begin_call(thread, first, deferred, has_values);
        else if (step == STEP_JUMP && deferred)
            frame_jump(top, deferred->target, session_narrows());
        else if (step == STEP_JUMP)
            narrowing_jump(top, &hit);
        if (step != STEP_RETURN && step != STEP_CLOSE)
            return;
        if (has_values)
            end_with_results(thread, first, deferred);
        end_top_call(thread, SLED_CALL_EXIT);
        if (step == STEP_RETURN)
            hit = hit_after_return(&hit);
    }
}

/* Apart, so that a plain hit pays for neither values nor waiting. */
static __attribute__((noinline)) void take_any_steps(struct thread *thread, const struct hit *hit,
                                                     const struct deferred_hit *deferred)
{
    take_steps(thread, hit, deferred, values_are_wanted);
}

void callout_report(struct thread *thread, const struct hit *hit)
{
    if (UNLIKELY(values_are_wanted))
        take_any_steps(thread, hit, NULL);
    else
        take_steps(thread, hit, NULL, false);
}

/* With only the stack pointers to go by. */
static bool outlives(const struct frame *frame, const struct hit *hit)
{
    if (frame->sp != hit->sp)
        return frame->sp > hit->sp;
    if (hit_is_exit(hit))
        return !frame_has_jumped(frame) || callee_can_exit(frame, hit);
    return hit_kind(hit) == SLED_EVENT_ENTRY && frame_has_jumped(frame) &&
           callee_of_jump(frame, hit, false);
}

static void end_chain(struct thread *thread)
{
    struct stack *stack = thread->shadow.current;

    for (bool more = true; more;) {
        more = stack_top(stack)->tag & FRAME_IS_CALLEE;
        end_top_call(thread, SLED_CALL_UNWOUND);
    }
}

static bool make_room(struct stack *stack)
{
    if (stack->depth < stack->capacity)
        return true;
    fibers_lock(session_serial());

    const bool made = stack_reserve(stack, stack->depth + 1);

    fibers_unlock();
    return made;
}

static void report_deferred(const struct deferred_hit *deferred)
{
    struct thread *thread = hot.thread;
    struct stack *stack = thread->shadow.current;
    const struct hit *hit = &deferred->hit;

    while (stack->depth > tasks_of(thread)->replay_depth && !outlives(stack_top(stack), hit))
        end_chain(thread);
    if (hit_kind(hit) == SLED_EVENT_ENTRY && !make_room(stack))
        __atomic_add_fetch(&deferral_losses, 1, __ATOMIC_RELAXED);
    else if (hit_kind(hit) == SLED_EVENT_ENTRY || stack->depth > tasks_of(thread)->replay_depth)
        take_any_steps(thread, hit, deferred);
    /* The allocator may have been the callee of a call that was already open. */
    if (stack->depth < tasks_of(thread)->replay_depth)
        tasks_of(thread)->replay_depth = stack->depth;
}

void callout_replay(struct thread *thread, void (*annotate)(const struct annotation *annotation))
{
    struct stack *stack = thread->shadow.current;

    while (frame_is_over(stack_top(stack)))
        end_top_call(thread, SLED_CALL_TAIL_EXIT);
    tasks_of(thread)->replay_depth = stack->depth;
    deferral_replay(&tasks_of(thread)->deferral, report_deferred, annotate);
    while (stack->depth > tasks_of(thread)->replay_depth)
        end_chain(thread);
}
