/* Decides which slow calls deserve a snapshot. */
#include "recorder/snapshot/slow_call.h"

#include "os/message.h"
#include "program/function_name.h"
#include "recorder/snapshot/saver.h"

enum {
    /* An idle loop can make every call that ends unseen look slow, so those get only this share of
       max_snapshots. */
    DOUBTFUL_SHARE = 4,
};

static uint64_t doubtful_calls;
static uint64_t trace_start;

void slow_call_reset(void)
{
    doubtful_calls = 0;
    trace_start = clock_ticks();
}

uint64_t slow_call_trace_start(void)
{
    return trace_start;
}

bool slow_call_admit_doubtful(const char *key)
{
    const uint64_t most = (session_options()->max_snapshots + DOUBTFUL_SHARE - 1) / DOUBTFUL_SHARE;
    const uint64_t earlier = __atomic_fetch_add(&doubtful_calls, 1, __ATOMIC_RELAXED);

    if (earlier == most)
        message("%s= saves no more snapshots of calls that may only look %s, because they end "
                "in a jump to code without sleds; -fno-optimize-sibling-calls shows their ends",
                key, key);
    return earlier < most;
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

    if (lapsed && !(frame->frame_size & JUMP_WAS_SLOW) && !slow_call_admit_doubtful("slow"))
        return;

    const struct name *name = *function_state(id) & FUNCTION_UNLOADED ? NULL : function_name(id);

    struct snapshot_request request = {
        .trigger = {time, frame->stamp, SLED_TRIGGER_SLOW, log->thread.thread, id, lapsed},
        .subject = name ? name->text : "a call",
        .announce = !session_options()->quiet,
    };

    saver_request(&request, log);
}
