/* The rarer operations on a replayed stack; the frequent ones are inline in call_stack.h. */
#include "replay/call_stack.h"

#include "replay/call_values.h"
#include "util/xalloc.h"

#include <stdlib.h>
#include <sys/param.h>

/* Many tasks, leaked under many calls, would take the product of the two in moves. A thread may
   have this many, and so many more for each event; past that, its tasks are cut short. */
#define FREE_MOVES 10000
#define MOVES_PER_EVENT 4

void call_stack_enlarge(struct call_stack *stack)
{
    stack->capacity = MAX(stack->capacity * 2, 2);
    stack->frames = xalloc_resize(stack->frames, stack->capacity, sizeof *stack->frames);
    stack->top = stack->count ? &stack->frames[stack->count - 1] : NULL;
}

/* Returns whether this stack had the function open already. */
bool call_stack_open_elsewhere(struct call_stack *stack, uint32_t function)
{
    struct call_stack_context *context = stack->context;
    struct openers *openers = &context->openers[function];
    const uint64_t key = keymap_pair(stack->track.number, function);

    if (keymap_get(&context->other_openers, key))
        return true;
    if (openers->first_track) {
        keymap_put(&context->other_openers, key, 1);
        openers->others++;
    } else {
        openers->first_track = stack->track.number;
    }
    return false;
}

void call_stack_close_elsewhere(struct call_stack *stack, uint32_t function)
{
    keymap_remove(&stack->context->other_openers, keymap_pair(stack->track.number, function));
    stack->context->openers[function].others--;
}

/* The end of call_stack_pop, for a call that has just left the stack. */
void call_stack_leave_with_waits(struct call_stack *stack, struct call *call)
{
    struct call_sink *sink = stack->context->sink;
    struct libcall *libcall = call->waits.libcall;

    if (stack->top && off_time_sum(call->waits.total))
        off_time_add(&call_own_waits(&stack->top->call)->total, call->waits.total);
    if (sink->leave)
        sink->leave(sink, &stack->track, call);
    if (libcall)
        free(libcall->target);
    free(libcall);
    call->waits.libcall = NULL;
}

uint64_t call_stack_depth(const struct call_stack *stack)
{
    if (stack->hidden == CALL_STACK_ANY_DEPTH)
        return CALL_STACK_ANY_DEPTH;
    return stack->count - stack->tasks.count + (stack->hidden ? stack->hidden - 1 : 0);
}

struct call_frame *call_stack_innermost_call(const struct call_stack *stack)
{
    struct call_frame *frame = stack->top;

    while (frame->id == CALL_STACK_TASK_ID)
        frame--;
    return frame;
}

static struct value_record **record_place(struct call_stack *stack, size_t frame)
{
    while (stack->records.count <= frame)
        *ARRAY_PUSH(&stack->records) = NULL;
    return &stack->records.items[frame];
}

struct value_record *call_stack_record(struct call_stack *stack,
                                       const struct valued_function *function)
{
    struct call *call = &call_stack_innermost_call(stack)->call;
    struct value_record **place = record_place(stack, call->depth);

    if (call->values.has_record)
        return *place;
    if (!*place)
        *place = xalloc_zeroed(1, sizeof **place);
    (*place)->function = function;
    (*place)->ends[0].is_seen = (*place)->ends[1].is_seen = false;
    call->values.has_record = true;
    return call->values.record = *place;
}

static void push_task(struct call_stack *stack, uint32_t function, uint32_t domain, uint8_t origin,
                      uint64_t now)
{
    struct keymap *innermost = &stack->context->innermost_tasks;
    const uint64_t key = keymap_pair(stack->track.number, domain);

    *ARRAY_PUSH(&stack->tasks) =
        (struct open_task){(uint32_t)stack->count, domain, keymap_get(innermost, key)};
    keymap_put(innermost, key, (uint32_t)stack->tasks.count);
    call_stack_push(stack, CALL_STACK_TASK_ID, function, origin, now);
}

/* Closes the top frame, whatever it is. Returns its domain if it is a task. */
static uint32_t pop_any(struct call_stack *stack, enum call_ending ending, uint64_t now)
{
    const bool is_task = stack->top->id == CALL_STACK_TASK_ID;

    call_stack_pop(stack, ending, now);
    if (!is_task)
        return 0;

    const struct open_task *task = &stack->tasks.items[--stack->tasks.count];
    const uint64_t key = keymap_pair(stack->track.number, task->domain);

    if (task->outer)
        keymap_put(&stack->context->innermost_tasks, key, task->outer);
    else
        keymap_remove(&stack->context->innermost_tasks, key);
    return task->domain;
}

static void lift(struct call_stack *stack, uint64_t now)
{
    const struct call_frame *frame = stack->top;
    const uint32_t domain = pop_any(stack, CALL_MOVED, now);

    *ARRAY_PUSH(&stack->context->lifted) = (struct lifted){frame->id,
                                                           frame->call.function,
                                                           domain,
                                                           frame->call.origin | CALL_CONTINUED,
                                                           frame->call.values,
                                                           call_duration(&frame->call),
                                                           frame->call.coroutine,
                                                           frame->call.parent,
                                                           frame->call.piece};
    if (frame->call.values.has_record)
        *record_place(stack, stack->count) = NULL;
}

static void put_back_lifted(struct call_stack *stack, uint64_t now)
{
    struct call_stack_context *context = stack->context;

    stack->track.thread->moves += context->lifted.count;
    while (context->lifted.count) {
        const struct lifted *lifted = &context->lifted.items[--context->lifted.count];

        if (lifted->id == CALL_STACK_TASK_ID)
            push_task(stack, lifted->function, lifted->domain, lifted->origin, now);
        else
            call_stack_push(stack, lifted->id, lifted->function, lifted->origin, now);
        stack->top->call.values = lifted->values;
        stack->top->call.earlier = lifted->duration;
        stack->top->call.coroutine = lifted->coroutine;
        stack->top->call.parent = lifted->parent;
        stack->top->call.piece = lifted->piece;
        if (lifted->values.has_record) {
            struct value_record **place = record_place(stack, stack->count - 1);

            value_record_free(*place);
            *place = lifted->values.record;
        }
    }
}

static bool may_move(const struct call_stack *stack)
{
    const struct trace_thread *thread = stack->track.thread;

    return thread->moves <= FREE_MOVES + MOVES_PER_EVENT * thread->events;
}

/* All of them, or the end of one that was cut would be taken for that of another. */
static void cut_tasks(struct call_stack *stack, uint64_t now)
{
    while (stack->top && stack->tasks.count) {
        if (stack->top->id == CALL_STACK_TASK_ID)
            pop_any(stack, CALL_CUT, now);
        else
            lift(stack, now);
    }
    put_back_lifted(stack, now);
    stack->context->has_cut = true;
}

void call_stack_begin_task(struct call_stack *stack, uint32_t function, uint32_t domain,
                           uint64_t now)
{
    push_task(stack, function, domain, 0, now);
}

uint32_t call_stack_end_task(struct call_stack *stack, uint32_t domain, uint64_t now)
{
    const uint32_t task =
        keymap_get(&stack->context->innermost_tasks, keymap_pair(stack->track.number, domain));

    if (!task)
        return FUNCTION_UNKNOWN;

    const size_t frame = stack->tasks.items[task - 1].frame;
    const uint32_t function = stack->frames[frame].call.function;

    if (stack->count > frame + 1 && !may_move(stack)) {
        cut_tasks(stack, now);
        return function;
    }
    while (stack->count > frame + 1)
        lift(stack, now);
    pop_any(stack, CALL_RETURNED, now);
    put_back_lifted(stack, now);
    return function;
}

uint32_t call_stack_innermost_task(const struct call_stack *stack)
{
    if (!stack->tasks.count)
        return FUNCTION_UNKNOWN;
    return stack->frames[stack->tasks.items[stack->tasks.count - 1].frame].call.function;
}

void call_stack_push_unknown(struct call_stack *stack, uint64_t count, uint64_t now)
{
    stack->hidden = count;
    call_stack_push(stack, CALL_STACK_UNKNOWN_ID, FUNCTION_UNKNOWN, CALL_INHERITED, now);
}

/* Calls that end unseen at one moment, as in a chain of jumps, have the same time in dispute. It is
   not theirs to dispute among themselves, but with the first caller that stays open. */
static void open_dispute(struct call_stack *stack, uint64_t now)
{
    const uint64_t clock = now - stack->parked;

    if (clock != stack->lapsed_at || clock != stack->changed_at)
        stack->disputed = clock - MIN(stack->changed_at, clock);
    stack->lapsed_at = clock;
}

static void pop_call(struct call_stack *stack, enum call_ending ending, uint64_t now)
{
    struct call_frame *frame = stack->top;
    struct call *call = &frame->call;

    if (ending_is_unseen(ending)) {
        const uint64_t total = now - stack->parked - frame->began;

        call->disputed = ending == CALL_JUMPED ? stack->disputed : MIN(stack->disputed, total);
        if (call->has_doubt && ending != CALL_JUMPED && frame->callee_lapsed_at == stack->lapsed_at)
            call->doubt.missing -= MIN(call->doubt.missing, call->disputed);
        if (stack->count > 1) {
            call_take_dispute(&frame[-1].call, ending, call->disputed);
            frame[-1].callee_lapsed_at = now - stack->parked;
        }
    }
    call_stack_pop(stack, ending, now);
}

void call_stack_unwind(struct call_stack *stack, uint64_t count, enum call_ending ending,
                       uint64_t now)
{
    if (ending_is_late(ending))
        open_dispute(stack, now);
    while (stack->top && count) {
        if (stack->top->id == CALL_STACK_TASK_ID) {
            (may_move(stack) ? lift : cut_tasks)(stack, now);
            continue;
        }
        if (stack->top->id != CALL_STACK_UNKNOWN_ID) {
            pop_call(stack, ending, now);
            count--;
            continue;
        }
        if (stack->hidden == CALL_STACK_ANY_DEPTH)
            break;

        const uint64_t closed = MIN(count, stack->hidden);

        count -= closed;
        stack->hidden -= closed;
        if (!stack->hidden)
            pop_call(stack, ending, now);
    }
    put_back_lifted(stack, now);
}

void call_stack_close_at_jump(struct call_stack *stack, uint64_t silence, uint64_t now)
{
    stack->disputed = silence;
    call_stack_unwind(stack, 1, CALL_JUMPED, now);
    stack->disputed = 0;
}

void call_stack_close_jumpers(struct call_stack *stack, uint64_t now)
{
    while (stack->top && call_stack_depth(stack) &&
           call_stack_innermost_call(stack)->call.has_jumped)
        call_stack_unwind(stack, 1, CALL_MAYBE_OPEN, now);
}

void call_stack_close_all(struct call_stack *stack, enum call_ending ending, uint64_t now)
{
    while (stack->count)
        pop_any(stack, ending, now);
    stack->hidden = 0;
}

void call_stack_release(struct call_stack *stack)
{
    while (stack->records.count)
        value_record_free(stack->records.items[--stack->records.count]);
    free(stack->records.items);
    free(stack->frames);
    stack->records.items = NULL;
    free(stack->tasks.items);
    stack->frames = NULL;
    stack->tasks.items = NULL;
    stack->capacity = stack->tasks.capacity = stack->records.capacity = 0;
}

void call_stack_stall(struct call_stack *stack, uint64_t start, uint64_t end)
{
    struct call_sink *sink = stack->context->sink;

    stack->parked += end - start;
    stack->parked_at = end;
    if (stack->top)
        stack->top->call.stalled += end - start;
    if (sink->park)
        sink->park(sink, &stack->track, start, end, WAIT_STALLED);
}

uint64_t call_stack_unsplit_time(const struct call_stack *stack, uint64_t now)
{
    const uint64_t split = MAX(stack->changed_at, stack->off_until) + stack->parked;

    return now > split && !stack->is_parked ? now - split : 0;
}

void call_stack_go_off(struct call_stack *stack, enum off_state state, uint64_t ns, uint64_t end)
{
    struct call_sink *sink = stack->context->sink;
    struct call *call = stack->top ? &stack->top->call : NULL;
    const uint64_t length = MIN(ns, call_stack_unsplit_time(stack, end));

    if (!length)
        return;
    stack->off_until = end - stack->parked;
    if (call) {
        off_time_add(&call_own_waits(call)->total, off_time_of(state, length));
        off_time_add(&call->waits.self, off_time_of(state, length));
    }
    if (sink->go_off)
        sink->go_off(sink, &stack->track, call, &(struct off_stretch){state, end - length, end});
}

void call_stack_park(struct call_stack *stack, uint64_t now)
{
    stack->is_parked = true;
    stack->parked_at = now;
}

void call_stack_resume(struct call_stack *stack, uint64_t now)
{
    struct call_sink *sink = stack->context->sink;

    if (!stack->is_parked)
        return;
    stack->parked += now - stack->parked_at;
    stack->is_parked = false;
    if (sink->park)
        sink->park(sink, &stack->track, stack->parked_at, now, WAIT_PARKED);
}
