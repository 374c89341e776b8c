/* Each frame is dated once, so a buffer costs only as much as the calls that it leaves open. */
#include "recorder/ages.h"

#include "os/clock.h"
#include "program/function_table.h"
#include "recorder/log/thread_log.h"
#include "session/view.h"

#define IN_LOG(field) \
    (offsetof(struct thread, parts[THREAD_SLOT_RECORDER]) + offsetof(struct log, field))

void ages_show_layout(void)
{
    view.thread.next = offsetof(struct thread, next);
    view.thread.link = offsetof(struct thread, link);
    view.thread.session = offsetof(struct thread, session);
    view.thread.stack = offsetof(struct thread, shadow.current);
    view.thread.frames = offsetof(struct stack, frames);
    view.log = (struct sled_view_log){.tid = IN_LOG(thread.tid),
                                      .window = IN_LOG(window),
                                      .capacity = IN_LOG(capacity),
                                      .index = IN_LOG(position.index),
                                      .depth = IN_LOG(position.depth),
                                      .muted = IN_LOG(muted)};
}

void ages_date_open_calls(void)
{
    const struct stack *stack = hot.thread->shadow.current;
    const uint64_t time = clock_ticks();

    for (struct frame *frame = stack_top(stack);
         frame > stack->frames && frame->tag & FRAME_UNDATED; frame--) {
        /* These have their stamps already, and need them. */
        if (!(frame->tag & FRAME_BEGUN_EARLIER) &&
            !(*function_role(frame_function(frame)) & ROLE_PROBED))
            frame->stamp = time;
        frame->tag &= ~FRAME_UNDATED;
    }
}
