/* Decides which stack a sled was hit on. Nothing says where a fiber's stack begins or ends, so this
   goes by the nearest live frame above the stack pointer. */
#include "shadow/repair.h"

#include "shadow/bounds.h"
#include "shadow/fibers.h"
#include "shadow/parent.h"

#include <string.h>

enum {
    /* How far untraced code may descend below a fiber's known frames. Further down begins another
       fiber. Signal frames are large, and a declared fiber's neighbours declare themselves. */
    FIBER_REACH = 4 << 10,
    FIBER_LONG_REACH = 32 << 10,
    /* The same, for the fast path, which checks nothing else. */
    FIBER_SLACK = 512,
    /* Abandoned fibers can lie over a live one's memory. */
    FIBERS_TRIED = 8,
    /* Stacks' sizes are multiples of the first, and an allocator puts little between them. */
    STACK_GRAIN = 1 << 10,
    STACK_HEADERS = 64,
    /* Space for the tracer's own frames, and the kernel's with the largest register file. */
    SIGNAL_FRAME_REACH = 16 << 10,
};

/* A hit belongs on `stack`, with `depth` frames alive. */
struct place {
    struct stack *stack;
    uint32_t depth;
    bool direct;
};

bool shadow_init(struct shadow *shadow)
{
    shadow->current = &shadow->own;
    shadow->own.low = shadow->own.high = bounds_anchor();
    return stack_reserve(&shadow->own, 1);
}

static bool runs_elsewhere(const struct shadow *shadow, const struct stack *stack)
{
    return stack->running && stack != shadow->current;
}

static struct span span_of(const struct shadow *shadow, const struct stack *stack)
{
    struct span span = {stack, 0, stack->depth, stack == &shadow->own};

    /* Only the other thread knows its depth, but dead frames do no harm here. */
    if (runs_elsewhere(shadow, stack))
        for (span.depth = 0; span.depth < stack->capacity; span.depth++)
            if (!stack->frames[span.depth + 1].sp ||
                (span.depth && stack->frames[span.depth + 1].sp >= stack->frames[span.depth].sp &&
                 !(stack->frames[span.depth + 1].tag & FRAME_IS_CALLEE)))
                break;
    return span;
}

static struct place place_exit_on_fiber(const struct shadow *shadow, const struct hit *hit)
{
    struct stack *fiber = fibers_from(hit->sp);

    for (int tried = 0; fiber && tried < FIBERS_TRIED; tried++, fiber = fibers_after(fiber)) {
        const uint32_t depth = fiber->superseded ? 0 : frame_of(span_of(shadow, fiber), hit);

        if (depth)
            return (struct place){fiber, depth, true};
    }
    return (struct place){0};
}

/* A hand-written fiber starts as its neighbours did: from the same call, whole stacks away. */
static bool starts_beside(const struct shadow *shadow, const struct stack *fiber,
                          const struct hit *hit)
{
    const uintptr_t distance = fiber->frames[0].sp - hit->sp;

    return fiber != shadow->current && hit_kind(hit) == SLED_EVENT_ENTRY &&
           hit->return_address == fiber->frames[0].return_address && distance >= STACK_GRAIN &&
           distance % STACK_GRAIN <= STACK_HEADERS;
}

static struct place place_on_fiber(const struct shadow *shadow, const struct hit *hit,
                                   enum caller caller)
{
    struct stack *fiber = fibers_from(hit->sp), *reused = NULL;

    for (int tried = 0; fiber && tried < FIBERS_TRIED; tried++, fiber = fibers_after(fiber)) {
        const uintptr_t reach =
            fiber->declared || caller == CALLER_SIGNAL ? FIBER_LONG_REACH : FIBER_REACH;
        const bool near =
            hit->sp + reach >= fiber->low &&
            (caller == CALLER_SIGNAL || fiber->declared || !starts_beside(shadow, fiber, hit));

        if (fiber->superseded || (runs_elsewhere(shadow, fiber) && hit->sp < fiber->low))
            continue;

        const struct parent parent = caller == CALLER_NEW_STACK
                                         ? (struct parent){0}
                                         : parent_of(span_of(shadow, fiber), hit);

        if (parent.found && (!parent.inside || caller == CALLER_SIGNAL) && (parent.direct || near))
            return (struct place){fiber, parent.depth, parent.direct};
        if (!parent.found && !reused && !runs_elsewhere(shadow, fiber) &&
            hit->sp + FIBER_SLACK >= fiber->high)
            reused = fiber;
    }
    return (struct place){reused, 0, false};
}

/* A signal that comes before a function has made its frame, or after, is handled where its
   variables would be. That looks like a fiber in a local array, but for the kernel's frame. */
static bool interrupts(const struct shadow *shadow, const struct hit *hit, enum caller caller,
                       struct parent own)
{
    const uintptr_t top = shadow->own.frames[own.depth].sp;
    uintptr_t low = round_down(top, page_size);

    if (caller == CALLER_SIGNAL)
        return true;
    /* Fibers in a local array may have guard pages. */
    while (low > hit->sp && top - low < SIGNAL_FRAME_REACH && system_readable(low - page_size))
        low -= page_size;
    return context_holds_signal_frame(low > hit->sp ? low : hit->sp, top, shadow->mask);
}

static bool prefers_own(struct shadow *shadow, const struct hit *hit, enum caller caller,
                        struct parent own, struct place fiber)
{
    if (caller == CALLER_NEW_STACK)
        return false;
    if (own.inside)
        return !fiber.depth && interrupts(shadow, hit, caller, own);
    /* Such a fiber lives in an untraced frame, or off the thread's stack. */
    if (fiber.depth && (fiber.direct || hit->sp < shadow->own.low))
        return false;
    return bounds_extend(&shadow->own, &shadow->guard, hit->sp);
}

/* The stack is NULL if the hit begins a new one. */
static struct place place_call(struct shadow *shadow, const struct hit *hit, struct parent own,
                               enum caller caller)
{
    struct stack *current = shadow->current;

    if (bounds_signal_stack(hit, &current->signal_low, &current->signal_high) &&
        !current->superseded) {
        const uint32_t depth = depth_past_lapsed(span_of(shadow, current), hit);

        if (hit_kind(hit) == SLED_EVENT_ENTRY)
            current->signal_depth = depth + 1;
        return (struct place){current, depth, false};
    }

    const struct place fiber = place_on_fiber(shadow, hit, caller);

    return prefers_own(shadow, hit, caller, own, fiber)
               ? (struct place){&shadow->own, own.depth, false}
               : fiber;
}

/* Copies a fiber whose last thread has hit no sled since it left it. */
static struct stack *adopt(struct stack *fiber, uint32_t depth)
{
    struct stack *copy = fibers_add(fiber->high);

    if (!copy || !stack_copy_frames(copy, fiber, depth))
        return NULL;
    copy->depth = depth;
    copy->low = fiber->low;
    copy->declared = fiber->declared;
    fiber->superseded = true;
    return copy;
}

static void switch_to(struct shadow *shadow, struct stack *stack, struct repair *repair)
{
    struct stack *left = shadow->current;

    if (stack == left)
        return;
    left->running = false;
    if (left->superseded) {
        repair->abandoned += left->depth;
        repair->last_abandoned = NULL;
    }
    if (left->id && (left->superseded || !left->depth))
        fibers_drop(left);
    stack->running = stack->id != 0;
    shadow->current = stack;
    repair->switched = true;
}

/* Leaves the place's stack current. False if out of memory. */
static bool move(struct shadow *shadow, const struct hit *hit, struct parent own,
                 struct place *place, struct repair *repair)
{
    const enum caller caller =
        hit_kind(hit) == SLED_EVENT_ENTRY ? context_caller(hit->return_address) : CALLER_ORDINARY;

    if (!place->stack)
        *place = hit_is_exit(hit) ? place_exit_on_fiber(shadow, hit)
                                  : place_call(shadow, hit, own, caller);
    if (!place->stack && hit_is_exit(hit))
        return true;
    if (!place->stack)
        place->stack = fibers_add(hit->sp);
    else if (runs_elsewhere(shadow, place->stack))
        place->stack = adopt(place->stack, place->depth);
    if (!place->stack)
        return false;
    place->stack->declared |= caller == CALLER_NEW_STACK;
    switch_to(shadow, place->stack, repair);
    return hit_is_exit(hit) || stack_reserve(place->stack, place->stack->depth + 1);
}

/* The cases that need no search: a signal handler's frames, an exit, or a direct call on the own
 * stack. */
static struct place place_plainly(struct shadow *shadow, const struct hit *hit, struct parent *own,
                                  struct repair *repair)
{
    struct stack *stack = shadow->current;
    uint32_t depth = 0;

    if (stack->signal_depth && hit->sp >= stack->signal_low && hit->sp < stack->signal_high) {
        const struct span span = {stack, stack->signal_depth - 1, stack->depth, true};

        depth = hit_is_exit(hit) ? frame_of(span, hit) : parent_of(span, hit).depth;
        repair->orphan = hit_is_exit(hit) && !depth;
        return (struct place){stack, repair->orphan ? stack->depth : depth, false};
    }
    if (stack->signal_depth) {
        repair->abandoned = stack->depth + 1 - stack->signal_depth;
        repair->last_abandoned = stack_top(stack);
        stack_cut(stack, stack->signal_depth - 1);
    }
    stack = &shadow->own;
    if (hit_is_exit(hit)) {
        depth = frame_of(span_of(shadow, stack), hit);
        return (struct place){depth ? stack : NULL, depth, false};
    }
    if (hit->sp <= stack->high)
        *own = parent_of(span_of(shadow, stack), hit);
    return (struct place){own->direct && !own->inside && hit->sp >= stack->low ? stack : NULL,
                          own->depth, false};
}

/* Tells the fast path what it may assume from now on. */
static void settle(struct stack *stack, const struct hit *hit)
{
    struct frame *base = &stack->frames[0];

    if (stack->signal_depth)
        return;
    if (!stack->id) {
        base->sp = stack->high;
        base->return_address = *(const uintptr_t *)stack->high;
        return;
    }
    if (hit_kind(hit) == SLED_EVENT_ENTRY && !stack->depth)
        *base = (struct frame){.sp = hit->sp,
                               .return_address = hit->return_address,
                               .frame_size = TARGET_BASE_FRAME_SIZE};
    if (!hit_is_exit(hit) && hit->sp - hit->frame_size - FIBER_SLACK < stack->low)
        stack->low = hit->sp - hit->frame_size - FIBER_SLACK;
}

bool shadow_repair(struct shadow *shadow, const struct hit *hit, signal_mask mask,
                   struct repair *repair)
{
    struct parent own = {0};

    *repair = (struct repair){0};
    shadow->mask = mask;

    struct place place = place_plainly(shadow, hit, &own, repair);
    struct stack *stack = shadow->current;

    if (!place.stack || place.stack != stack || stack->depth == stack->capacity) {
        fibers_lock(shadow->session);

        const bool moved = move(shadow, hit, own, &place, repair);

        fibers_unlock();
        if (!moved)
            return false;
        stack = place.stack;
    }
    if (!stack || repair->orphan) {
        repair->orphan = true;
        return true;
    }
    repair->unwound = stack->depth - place.depth;
    stack->depth = place.depth;
    if (hit_kind(hit) != SLED_EVENT_ENTRY)
        stack_cut(stack, place.depth);
    settle(stack, hit);
    return true;
}

void shadow_clear(struct shadow *shadow, struct repair *repair)
{
    *repair = (struct repair){0};
    if (shadow->current != &shadow->own) {
        fibers_lock(shadow->session);
        switch_to(shadow, &shadow->own, repair);
        fibers_unlock();
    }
    repair->unwound = shadow->own.depth;
    stack_cut(&shadow->own, 0);
}

void shadow_join(struct shadow *shadow, uint32_t session)
{
    struct repair unreported;

    shadow->session = session;
    /* Its depth may be behind the fast path's, but it is to be dropped in any case. */
    shadow->current->superseded = shadow->current->id != 0;
    shadow_clear(shadow, &unreported);
}
