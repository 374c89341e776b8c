/* Works out each call's own time afresh, since sampled calls take some of it. */
#include "replay/woven_stack.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    /* So many outer calls are quicker to look through than to keep in `open_functions`. */
    SCANNED_CALLS = 24,
};

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

/* What is left of `whole` without `part`, as far as that fits in `time`. */
static struct off_time off_within(struct off_time whole, struct off_time part, uint64_t time)
{
    const uint64_t waiting = MIN(less(whole.waiting, part.waiting), time);
    const uint64_t preempted = MIN(less(whole.preempted, part.preempted), time - waiting);

    return (struct off_time){waiting, preempted,
                             MIN(less(whole.unknown, part.unknown), time - waiting - preempted)};
}

struct woven_call *woven_top(const struct woven_stack *stack)
{
    return stack->calls.count ? &stack->calls.items[stack->calls.count - 1] : NULL;
}

struct woven_call *woven_traced(const struct woven_stack *stack)
{
    return stack->calls.count ? &stack->calls.items[woven_top(stack)->traced - 1] : NULL;
}

static bool is_open(const struct woven_stack *stack, uint32_t function)
{
    for (size_t i = 0; i < MIN(stack->calls.count, SCANNED_CALLS); i++)
        if (stack->calls.items[i].call.function == function)
            return true;
    return stack->calls.count > SCANNED_CALLS && keymap_get(&stack->open_functions, function);
}

struct woven_call *woven_enter(struct woven_stack *stack, const struct call *call)
{
    const bool is_recursive = is_open(stack, call->function);
    struct woven_call *open = ARRAY_PUSH(&stack->calls);
    const size_t count = stack->calls.count;

    *open = (struct woven_call){
        .call = {.function = call->function,
                 .depth = (uint32_t)count - 1,
                 .origin = call->origin,
                 .recursive = is_recursive,
                 .start = call->start,
                 .stalled = stack->stalled,
                 .earlier = call->origin & CALL_CONTINUED ? call->earlier : 0},
        .began = call->start - stack->parked,
        .off_before = stack->off,
        .traced = call->origin & CALL_SAMPLED ? open[-1].traced : count,
        .is_unsure = count > 1 && open[-1].is_unsure,
    };
    if (!is_recursive && count > SCANNED_CALLS)
        keymap_put(&stack->open_functions, call->function, 1);
    if (stack->sink->enter)
        stack->sink->enter(stack->sink, stack->track, &open->call,
                           count > 1 ? &open[-1].call : NULL);
    return open;
}

static void take_times(struct woven_call *open, const struct call *traced)
{
    struct call *call = &open->call;

    call->values = traced->values;
    call_copy_piece(call, traced);
    call->ending = traced->ending;
    call->end = traced->end;
    call->total = traced->total;
    call->stalled = traced->stalled;
    call->earlier = traced->origin & CALL_CONTINUED ? traced->earlier : 0;
    call->disputed = ending_is_unseen(traced->ending) ? traced->disputed : 0;
    call->has_doubt = traced->has_doubt;
    call->doubt = call_doubt(traced);
    if (traced->has_waits)
        *call_own_waits(call) = traced->waits;
}

static void make_times(const struct woven_stack *stack, struct woven_call *open, uint64_t time)
{
    struct call *call = &open->call;
    const bool is_sampled = call->origin & CALL_SAMPLED;

    call->ending = is_sampled ? CALL_RETURNED : CALL_LAPSED;
    call->end = time;
    call->total = less(time - stack->parked, open->began);
    call->stalled = stack->stalled - call->stalled;
    call->disputed = is_sampled ? 0 : less(call->total, open->callees);

    const struct off_time off = off_within(stack->off, open->off_before, call->total);

    if (off_time_sum(off))
        call_own_waits(call)->total = off;
}

void woven_leave(struct woven_stack *stack, const struct call *traced, uint64_t time,
                 bool is_exposed)
{
    struct woven_call *open = woven_top(stack);
    struct call *call = &open->call;

    if (traced)
        take_times(open, traced);
    else
        make_times(stack, open, time);
    call->self = less(call->total, open->callees);
    if (call->has_waits)
        call->waits.self = off_within(call->waits.total, open->callees_off, call->self);
    if (is_exposed) {
        call->doubt.unsampled = open->is_unsure ? call->self : less(call->self, open->explained);
        call->has_doubt |= call->doubt.unsampled != 0;
    }
    if (!call->recursive && stack->calls.count > SCANNED_CALLS)
        keymap_remove(&stack->open_functions, call->function);
    if (--stack->calls.count) {
        open[-1].callees += call->total;
        off_time_add(&open[-1].callees_off, call_off(call));
    }
    if (stack->sink->leave)
        stack->sink->leave(stack->sink, stack->track, call);
}

void woven_shape(struct woven_stack *stack, const uint32_t *functions, size_t count, uint64_t time)
{
    if (!stack->calls.count)
        return;

    const size_t base = woven_top(stack)->traced;
    size_t same = 0;

    while (same < count && base + same < stack->calls.count &&
           stack->calls.items[base + same].call.function == functions[same])
        same++;
    while (stack->calls.count > base + same)
        woven_leave(stack, NULL, time, woven_top(stack)->is_unsure);
    for (; same < count; same++) {
        const struct call call = {
            .function = functions[same], .origin = CALL_SAMPLED, .start = time};

        woven_enter(stack, &call)->is_unsure |= functions[same] == FUNCTION_UNKNOWN;
    }
}

void woven_go_off(struct woven_stack *stack, struct off_stretch stretch)
{
    const struct woven_call *top = woven_top(stack);

    off_time_add(&stack->off, off_time_of(stretch.state, stretch.end - stretch.start));
    if (stack->sink->go_off && stretch.start < stretch.end)
        stack->sink->go_off(stack->sink, stack->track, top ? &top->call : NULL, &stretch);
}

void woven_free(struct woven_stack *stack)
{
    free(stack->calls.items);
    keymap_free(&stack->open_functions);
}
