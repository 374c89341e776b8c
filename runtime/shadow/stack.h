/* A shadow stack: the calls that are open on one machine stack. */
#ifndef SLED_SHADOW_STACK_H
#define SLED_SHADOW_STACK_H

#include "arch/context.h"
#include "os/ordered_set.h"
#include "shadow/frame_flags.h"
#include "target.h"

/* What a call's entry read. It belongs to a depth of one stack, and serves each call there in turn.
   As with frames, one that is outgrown stays allocated. */
struct frame_values {
    uint64_t stamp; /* with the function, this tells which call's they are */
    uint32_t function;
    uint16_t count;
    uint16_t capacity;
    struct frame_values *outgrown;
    uint64_t words[];
};

#define FRAME_VALUES_SMALLEST 128 /* bytes */

struct frame {
    uintptr_t sp;
    uintptr_t return_address;
    uint64_t stamp; /* the backend's */
    uint32_t tag;   /* as in struct hit */
    uint32_t frame_size;
    uintptr_t target;  /* of its jump; 0 if any entry at its place is to be taken for the callee */
    uintptr_t callers; /* as callers_fingerprint, at its jump */
    uint64_t shifted;  /* the recorder's: its stamp plus its idle time; stale if before that */
    _Alignas(uint64_t) struct frame_values *values; /* likewise; NULL until a call here has any */
};

struct stack {
    /* frames[1] to frames[depth] are open. frames[0] stands for the untraced caller of the first,
       so that the fast path needs no test for an empty stack. */
    struct frame *frames;
    uint32_t depth;
    uint32_t capacity; /* the greatest depth that fits */
    uintptr_t low;     /* addresses known to be on this stack */
    uintptr_t high;

    /* Handlers on an alternate signal stack nest under the call that they interrupted. Theirs are
       the frames from signal_depth up, unless that is 0. */
    uint32_t signal_depth;
    uintptr_t signal_low;
    uintptr_t signal_high;

    uint32_t id; /* 0 for a thread's own stack */
    /* The recorder's: which trace knows this stack; and if its frames have changed unseen, one more
       than the number of calls that the trace still holds open on it. */
    uint32_t stated;
    uint32_t stale;

    /* For fibers, under LOCK_FIBERS. */
    bool running;
    bool superseded; /* another thread resumed it before this one saw it stop */
    bool declared;   /* its start was recognised, so its neighbours' will be too */
    struct stack *next_spare;
    struct ordered_entry entry;
};

/* Makes space for `depth` frames; false if there is no memory. */
bool stack_reserve(struct stack *stack, uint32_t depth);
void stack_free_frames(struct stack *stack);

/* Copies the frames up to `depth`, with their values. These two are false if there is no memory. */
bool stack_copy_frames(struct stack *to, const struct stack *from, uint32_t depth);
bool frame_reserve_values(struct frame *frame, uint16_t words);

static inline struct frame *stack_top(const struct stack *stack)
{
    return &stack->frames[stack->depth];
}

static inline uint32_t frame_function(const struct frame *frame)
{
    return frame->tag & SLED_EVENT_VALUE_MASK;
}

static inline bool frame_has_jumped(const struct frame *frame)
{
    return frame->frame_size >= FRAME_JUMPED;
}

static inline bool frame_is_over(const struct frame *frame)
{
    return frame_has_jumped(frame) && frame->frame_size & (JUMP_RETURNED | JUMP_LAPSED);
}

/* The kind of event for a call that ends with no repair. */
static inline unsigned frame_ending(const struct frame *frame)
{
    return !frame_has_jumped(frame)            ? SLED_EVENT_EXIT
           : frame->frame_size & JUMP_RETURNED ? SLED_EVENT_TAIL
                                               : SLED_EVENT_LAPSE;
}

static inline void frame_jump(struct frame *frame, uintptr_t target, bool narrows)
{
    frame->target = target;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!frame_has_jumped(frame))
        frame->frame_size = FRAME_JUMPED | narrows * JUMP_NARROWED;
}

static inline const struct frame *frame_first_of_chain(const struct frame *frame)
{
    while (frame->tag & FRAME_IS_CALLEE)
        frame--;
    return frame;
}

/* The tag for a frame that `entry` pushes onto `top`. */
static inline uint32_t frame_tag_above(const struct frame *top, const struct hit *entry)
{
    return frame_has_jumped(top) && top->sp == entry->sp
               ? entry->tag | FRAME_IS_CALLEE | FRAME_SLOW_EXIT
               : entry->tag;
}

/* The fast path's half of a push, which counts only once its event is committed. */
static inline void frame_write_above(struct frame *top, const struct hit *entry, uint64_t stamp)
{
    top[1].sp = entry->sp;
    top[1].return_address = entry->return_address;
    top[1].stamp = stamp;
    top[1].tag = frame_tag_above(top, entry);
    top[1].frame_size = entry->frame_size;
}

/* Below this, the fast path must not assume that it is still on this stack. */
static inline uintptr_t stack_floor(const struct stack *stack)
{
    return stack->signal_depth ? stack->signal_low : stack->low;
}

static inline bool frame_is_above(const struct frame *frame, uintptr_t sp, uintptr_t floor)
{
    return sp + frame->frame_size <= frame->sp && sp >= floor;
}

/* Whether a hit plainly follows from the innermost open call, so that nothing needs repair. The
   recorder's optional assembly makes the same tests. */
static inline bool frame_expects_entry(const struct frame *top, uintptr_t sp, uintptr_t floor)
{
    return frame_is_above(top, sp, floor) &&
           target_return_is_intact(top->sp, top->frame_size, top->return_address);
}

static inline bool frame_expects_exit(const struct frame *top, uintptr_t sp, uint32_t tag)
{
    return !((top->tag ^ tag) & (FRAME_SLOW_EXIT | SLED_EVENT_VALUE_MASK)) && sp == top->sp;
}

static inline bool stack_is_below_top(const struct stack *stack, uintptr_t sp)
{
    return frame_is_above(stack_top(stack), sp, stack_floor(stack));
}

static inline bool stack_expects_entry(const struct stack *stack, uintptr_t sp)
{
    return stack->depth < stack->capacity &&
           frame_expects_entry(stack_top(stack), sp, stack_floor(stack));
}

static inline bool stack_expects_exit(const struct stack *stack, uintptr_t sp, uint32_t tag)
{
    return frame_expects_exit(stack_top(stack), sp, tag);
}

static inline struct frame *stack_push(struct stack *stack, const struct hit *hit)
{
    struct frame *frame = &stack->frames[stack->depth + 1];

    frame->sp = hit->sp;
    frame->return_address = hit->return_address;
    frame->tag = frame_tag_above(frame - 1, hit);
    frame->frame_size = hit->frame_size;
    if (++stack->depth == stack->signal_depth)
        frame->tag |= FRAME_SLOW_EXIT;
    return frame;
}

static inline void stack_cut(struct stack *stack, uint32_t depth)
{
    stack->depth = depth;
    if (depth < stack->signal_depth)
        stack->signal_depth = 0;
}

#endif
