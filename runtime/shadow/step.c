/* Follows chains of tail calls. */
#include "shadow/step.h"

#include "arch/branch.h"
#include "program/function_table.h"
#include "shadow/callee.h"

/* A signal handler may have popped these frames and used their places, so each is looked at again.
 */
static void mark_over(struct frame *first, const struct frame *last, uintptr_t sp, uint32_t how)
{
    for (struct frame *frame = first; frame <= last; frame++) {
        if (frame_has_jumped(frame) && frame->sp <= sp && !frame_is_over(frame))
            frame->frame_size |= how;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    }
}

static struct frame *first_of_chain(struct frame *last)
{
    return last - (last - frame_first_of_chain(last));
}

static inline void note_callers(struct frame *top)
{
    top->callers = top->tag & FRAME_IS_CALLEE ? top[-1].callers : callers_fingerprint(top);
}

void step_jump(struct frame *top, const struct hit *hit, bool narrows)
{
    note_callers(top);
    frame_jump(top, branch_jump_target(hit), narrows);
}

void step_jump_to(struct frame *top, uintptr_t target, bool narrows)
{
    note_callers(top);
    frame_jump(top, target, narrows);
}

static struct frame *find_function(struct frame *first, const struct frame *last, uint32_t id)
{
    for (struct frame *frame = first; frame <= last; frame++)
        if (frame_function(frame) == id)
            return frame;
    return NULL;
}

/* Once a function comes up again, its first call becomes the chain's anchor, and later callees
   stand side by side under that. The first call of a function that an option names is kept open
   too. Returns NULL while there is no cycle. */
static struct frame *find_anchor(struct frame *top, uint32_t id)
{
    struct frame *const first = first_of_chain(top);
    struct frame *anchor = top->frame_size & JUMP_ANCHORS ? top
                           : top > first && top[-1].frame_size & JUMP_ANCHORS
                               ? top - 1
                               : find_function(first, top, id);

    for (struct frame *frame = top; anchor && frame > anchor; frame--)
        if (*function_role(frame_function(frame)) & ROLE_PROBED &&
            !find_function(first, frame - 1, frame_function(frame)))
            return frame;
    return anchor;
}

static enum step step_to_callee(struct frame *top, const struct hit *hit)
{
    struct frame *anchor = find_anchor(top, hit_function(hit));

    if (!anchor)
        return STEP_CALL;
    anchor->frame_size |= JUMP_ANCHORS;
    if (anchor == top)
        return STEP_CALL;
    /* So that the entry is known for its callee, once those above it have gone. */
    anchor->target = 0;
    mark_over(anchor + 1, top, hit->sp, JUMP_RETURNED);
    return STEP_CLOSE;
}

/* For the exit of the chain's last function, which has no frame if `under` or `depth` hide it. */
static enum step step_out_of_chain(struct frame *top, const struct hit *hit)
{
    if (hit_kind(hit) == SLED_EVENT_TAIL)
        return STEP_JUMP;
    mark_over(first_of_chain(top), top, hit->sp, JUMP_RETURNED);
    return STEP_RETURN;
}

enum step step_once_placed(struct frame *top, const struct hit *hit)
{
    if (frame_is_over(top))
        return STEP_CLOSE;
    if (hit_kind(hit) == SLED_EVENT_ENTRY)
        return frame_has_jumped(top) && top->sp == hit->sp ? step_to_callee(top, hit) : STEP_CALL;
    return hit_is_exit(hit) && top->sp == hit->sp ? step_out_of_chain(top, hit) : STEP_NOTHING;
}

/* Whether the hit belongs to the chain that ends at `top`, or is made from the code it jumped to.
 */
static bool chain_holds(const struct frame *top, const struct hit *hit, uintptr_t floor)
{
    if (hit->sp == top->sp)
        return (hit_is_exit(hit) && callee_can_exit(top, hit)) ||
               (hit_kind(hit) == SLED_EVENT_ENTRY && callee_of_jump(top, hit, true));
    return hit->sp < top->sp && hit->sp >= floor && chain_goes_on(top, hit, true);
}

/* Whether the hit plainly follows from a frame that has not jumped. */
static bool frame_holds(const struct frame *frame, const struct hit *hit, uintptr_t floor)
{
    if (hit_is_exit(hit) && frame->sp == hit->sp)
        return frame_function(frame) == hit_function(hit) &&
               (frame->tag & (FRAME_SLOW_EXIT | FRAME_IS_CALLEE)) != FRAME_SLOW_EXIT;
    return step_without_jumps(frame, hit, floor) != STEP_REPAIR;
}

/* The innermost frame that holds the hit, if only chains lie above it; or NULL. Passing a signal
   handler's first frame means leaving its stack, which is for a repair. */
static struct frame *find_holder(struct frame *top, const struct hit *hit, uintptr_t floor)
{
    for (; frame_has_jumped(top); top = first_of_chain(top) - 1) {
        if (first_of_chain(top)->tag & FRAME_SLOW_EXIT || (hit->sp < floor && hit->sp != top->sp))
            return NULL;
        if (chain_holds(top, hit, floor))
            return top;
    }
    return frame_holds(top, hit, floor) ? top : NULL;
}

enum step step_among_jumps(struct frame *top, const struct hit *hit, uintptr_t floor)
{
    if (frame_is_over(top))
        return STEP_CLOSE;
    if (hit_kind(hit) == SLED_EVENT_CLOSE)
        return STEP_NOTHING;

    struct frame *holder = find_holder(top, hit, floor);

    if (!holder)
        return STEP_REPAIR;
    if (holder == top)
        return step_once_placed(top, hit);
    mark_over(holder + 1, top, UINTPTR_MAX, JUMP_LAPSED);
    return STEP_CLOSE;
}
