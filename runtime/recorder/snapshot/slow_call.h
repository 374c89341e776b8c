/* slow=: saves a snapshot when a call takes too long. */
#ifndef SLED_RECORDER_SNAPSHOT_SLOW_CALL_H
#define SLED_RECORDER_SNAPSHOT_SLOW_CALL_H

#include "os/clock.h"
#include "recorder/log/log.h"
#include "recorder/snapshot/idle.h"
#include "session/narrowing.h"

/* Whether `slow` names the frame's function, and the call has outlasted its limit. The length
   of one that began before the session is not known. Ask as any call ends, since this also takes
   note of idle ones. */
static inline bool slow_call_is_over_limit(const struct frame *frame, uint64_t time)
{
    const unsigned slow = *function_role(frame_function(frame)) >> ROLE_SLOW_SHIFT;

    if (!slow)
        return false;
    if (*function_idle_mark(frame_function(frame))) {
        idle_credit(frame, time);
        return false;
    }

    const uint64_t start = idle_shifted_start(frame);

    return !(frame->tag & FRAME_BEGUN_EARLIER) && time > start &&
           clock_ticks_to_ns(time - start) > session_slow_ns(slow);
}

/* Takes a STEP_JUMP, and notes which calls of the chain are slow already. */
static inline void slow_call_note_jump(struct frame *top, const struct hit *hit, uint64_t time)
{
    narrowing_jump(top, hit);
    if (!session_options()->slow)
        return;
    for (struct frame *frame = top; frame_has_jumped(frame) && frame->sp == hit->sp; frame--)
        if (slow_call_is_over_limit(frame, time))
            frame->frame_size |= JUMP_WAS_SLOW;
}

/* Under LOCK_CONTROL, as a trace begins. */
void slow_call_reset(void);

/* When that was, in ticks. */
uint64_t slow_call_trace_start(void);

/* In the recorder's slow path, at the end of any call. */
void slow_call_ended(const struct log *log, const struct frame *frame, uint64_t time);

#endif
