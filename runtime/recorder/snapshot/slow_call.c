/* Decides which slow calls deserve a snapshot. */
#include "recorder/snapshot/slow_call.h"

#include "program/function_name.h"
#include "recorder/snapshot/saver.h"

static uint64_t trace_start;

void slow_call_reset(void)
{
    trace_start = clock_ticks();
}

uint64_t slow_call_trace_start(void)
{
    return trace_start;
}

void slow_call_ended(const struct log *log, const struct frame *frame, uint64_t time)
{
    const uint32_t id = frame_function(frame);

    if (!slow_call_is_over_limit(frame, time) || log->muted)
        return;
    /* In a recursion the outermost call is slow too, and its snapshot will hold this one. */
    for (const struct frame *outer = frame - 1; outer->tag; outer--)
        if (frame_function(outer) == id && !(outer->tag & FRAME_BEGUN_EARLIER))
            return;

    const bool lapsed = frame_ending(frame) == SLED_EVENT_LAPSE;
    const struct name *name = *function_state(id) & FUNCTION_UNLOADED ? NULL : function_name(id);
    const struct cause cause = {
        .trigger = {time, frame->stamp, SLED_TRIGGER_SLOW, log->thread.thread, id, lapsed},
        .idle_ticks = idle_shifted_start(frame) - frame->stamp,
        .subject = name ? name->text : "a call",
    };

    saver_request(&cause, log, lapsed && !(frame->frame_size & JUMP_WAS_SLOW));
}
