/* The calls that a sink has open on one track, traced and sampled, and their times. */
#ifndef SLED_TOOLS_WOVEN_STACK_H
#define SLED_TOOLS_WOVEN_STACK_H

#include "replay/sample_plan.h"

struct woven_call {
    struct call call; /* as the sink sees it */
    uint64_t began;   /* its start, on a clock that stops while the track is parked */
    uint64_t callees;
    struct off_time off_before, callees_off;
    size_t traced; /* how many calls are open up to the innermost traced one, itself included */
    uint64_t explained; /* how much of its own time samples account for */
    bool is_unsure;     /* its path may lack a function */
    /* These two only if it is traced. */
    const struct planned_call *plan;
    size_t next_piece;
};

/* Begins as zeros but for the first two. */
struct woven_stack {
    struct call_sink *sink;
    struct track *track;
    ARRAY(struct woven_call) calls;
    struct keymap open_functions;
    uint64_t parked, stalled; /* so far */
    struct off_time off;      /* likewise */
};

/* NULL if there is none. */
struct woven_call *woven_top(const struct woven_stack *stack);
struct woven_call *woven_traced(const struct woven_stack *stack);

struct woven_call *woven_enter(struct woven_stack *stack, const struct call *call);

/* Ends the innermost as `traced` has ended; or at `time`, if that is NULL. It has `unsampled` doubt
   only if `is_exposed`. */
void woven_leave(struct woven_stack *stack, const struct call *traced, uint64_t time,
                 bool is_exposed);

/* Makes these the sampled calls within the innermost traced one, from `time` on. */
void woven_shape(struct woven_stack *stack, const uint32_t *functions, size_t count, uint64_t time);

void woven_go_off(struct woven_stack *stack, struct off_stretch stretch);
void woven_free(struct woven_stack *stack);

#endif
