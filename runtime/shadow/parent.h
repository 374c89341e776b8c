/* Which of a stack's frames are still alive, judging by where a sled was hit. */
#ifndef SLED_SHADOW_PARENT_H
#define SLED_SHADOW_PARENT_H

#include "shadow/stack.h"

/* The frames of one machine stack: those above `base`, up to `depth`. */
struct span {
    const struct stack *stack;
    uint32_t base;
    uint32_t depth;
    bool mapped; /* their memory can be read without asking */
};

struct parent {
    uint32_t depth; /* of the innermost live frame above the hit, or the span's base */
    bool found;
    bool inside; /* the hit is within that frame's local variables */
    bool direct; /* the hit was called from, or lies in, that frame's function */
};

/* For an entry or a landing. */
struct parent parent_of(struct span span, const struct hit *hit);

/* For a hit on another machine stack: the span's depth without the chains that have ended. */
uint32_t depth_past_lapsed(struct span span, const struct hit *hit);

/* For an exit: the depth of its own frame, or 0. */
uint32_t frame_of(struct span span, const struct hit *hit);

#endif
