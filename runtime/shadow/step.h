/* What a sled does to the shadow stack, one step at a time, for every mode.

   A function that ends in a jump stays open, and its callee is pushed above it with the same stack
   pointer: together they are a *chain*. When the last of a chain returns, all have ended. If the
   jump led to untraced code, no sled marks the end, and the chain *lapses* once a later hit shows
   that it has gone. Either way its frames are first marked as over, lowest first, and then popped
   one by one. So a signal handler that comes in between finds a sound stack, and can finish the
   job. */
#ifndef SLED_SHADOW_STEP_H
#define SLED_SHADOW_STEP_H

#include "os/system.h"
#include "shadow/stack.h"

enum step {
    STEP_REPAIR,  /* the hit does not plainly follow from the top frame */
    STEP_NOTHING, /* a landing, or the exit of a call that has no frame, under the top frame */
    STEP_CALL,    /* push a frame */
    STEP_JUMP,    /* the top frame's call jumps: use step_jump */
    STEP_RETURN,  /* pop the top frame, and go on with hit_after_return */
    STEP_CLOSE,   /* pop the top frame, which is over, and ask again */
};

/* The hit must still be being handled. `floor` is as stack_floor. Safe with signals unblocked. */
enum step step_among_jumps(struct frame *top, const struct hit *hit, uintptr_t floor);

static inline enum step step_without_jumps(const struct frame *top, const struct hit *hit,
                                           uintptr_t floor)
{
    if (hit_kind(hit) == SLED_EVENT_ENTRY)
        return frame_expects_entry(top, hit->sp, floor) ? STEP_CALL : STEP_REPAIR;
    if (hit_is_exit(hit) && frame_expects_exit(top, hit->sp, hit->tag))
        return hit_kind(hit) == SLED_EVENT_TAIL ? STEP_JUMP : STEP_RETURN;
    return frame_is_above(top, hit->sp, floor) ? STEP_NOTHING : STEP_REPAIR;
}

static inline enum step step_for(struct frame *top, const struct hit *hit, uintptr_t floor)
{
    if (UNLIKELY(frame_has_jumped(top) || top->tag & FRAME_IS_CALLEE ||
                 hit_kind(hit) == SLED_EVENT_CLOSE))
        return step_among_jumps(top, hit, floor);
    return step_without_jumps(top, hit, floor);
}

/* As step_for, once the stack has been cut down to the frames that are alive at the hit. */
enum step step_once_placed(struct frame *top, const struct hit *hit);

/* Takes a STEP_JUMP, at a hit that is still being handled. `narrows` if some calls get no frame. */
void step_jump(struct frame *top, const struct hit *hit, bool narrows);

/* Likewise for a wrapper, which knows where it goes. */
void step_jump_to(struct frame *top, uintptr_t target, bool narrows);

/* A hit that only closes what is over. */
static inline struct hit hit_after_return(const struct hit *hit)
{
    return (struct hit){.sp = hit->sp,
                        .tag = (uint32_t)SLED_EVENT_CLOSE << SLED_EVENT_VALUE_BITS |
                               hit_function(hit)};
}

#endif
