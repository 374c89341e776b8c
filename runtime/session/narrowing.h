/* The shadow stack's steps, given the calls that the session's `under` and `depth` leave out. */
#ifndef SLED_SESSION_NARROWING_H
#define SLED_SESSION_NARROWING_H

#include "program/function_table.h"
#include "session/session.h"
#include "shadow/step.h"

/* As step_for, with signals kept out. An entry needs a repair to make space for its frame, and an
   exit to find its own, unless its call may have been left out. */
static inline enum step narrowing_step(const struct stack *stack, const struct hit *hit)
{
    const enum step step = step_for(stack_top(stack), hit, stack_floor(stack));

    return (step == STEP_CALL && stack->depth == stack->capacity) ||
                   (step == STEP_NOTHING && hit_is_exit(hit) &&
                    !session_hides(stack->depth, hit_function(hit)))
               ? STEP_REPAIR
               : step;
}

static inline void narrowing_jump(struct frame *top, const struct hit *hit)
{
    step_jump(top, hit, session_narrows());
    if (top->frame_size == FRAME_JUMPED && !(*function_role(frame_function(top)) & ROLE_PROBED) &&
        (top->tag & FRAME_IS_CALLEE ? top[-1].frame_size == FRAME_JUMPED_PLAINLY
                                    : !(top->tag & FRAME_SLOW_EXIT)))
        top->frame_size |= JUMP_PLAIN;
}

#endif
