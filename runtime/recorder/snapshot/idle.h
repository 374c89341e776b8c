/* idle=: takes the time in some calls out of that of the watched calls around them. */
#ifndef SLED_RECORDER_SNAPSHOT_IDLE_H
#define SLED_RECORDER_SNAPSHOT_IDLE_H

#include "shadow/stack.h"

/* When the call would have begun, had it spent no time in the idle calls that have ended. An
   earlier call's `shifted` lies before this one's stamp, so an entry need not clear it. */
static inline uint64_t idle_shifted_start(const struct frame *frame)
{
    const uint64_t shifted = __atomic_load_n(&frame->shifted, __ATOMIC_ACQUIRE);

    return shifted > frame->stamp ? shifted : frame->stamp;
}

/* The idle call of `frame` has lasted until `time`. Safe in any sled, and may be repeated. */
void idle_credit(const struct frame *frame, uint64_t time);

/* The outermost idle call between `frame` and the innermost, `top`; or NULL. Any thread may ask;
   the answer holds if it takes idle_shifted_start afterwards. */
const struct frame *idle_find_within(const struct frame *frame, const struct frame *top);

#endif
