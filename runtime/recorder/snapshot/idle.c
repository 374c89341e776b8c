/* Each idle call credits its callers as it ends, so that a watched call needs no search. */
#include "recorder/snapshot/idle.h"

#include "program/function_table.h"

/* The rest of a frame does not change while its call is open, so its readers have it as const. */
static void shift(const struct frame *frame, uint64_t ticks)
{
    __atomic_store_n((uint64_t *)&frame->shifted, idle_shifted_start(frame) + ticks,
                     __ATOMIC_RELEASE);
}

void idle_credit(const struct frame *frame, uint64_t time)
{
    const uint64_t start = idle_shifted_start(frame);

    if (time <= start)
        return;
    /* Those around another idle call get this time when that one ends. */
    for (const struct frame *outer = frame - 1;
         outer->tag && !function_is_idle(frame_function(outer)); outer--)
        if (*function_role(frame_function(outer)) & ROLE_PROBED)
            shift(outer, time - start);
    shift(frame, time - start);
}

const struct frame *idle_find_within(const struct frame *frame, const struct frame *top)
{
    for (frame++; frame <= top; frame++) {
        const uint32_t id = frame_function(frame);

        /* Another thread's frame may be half written. */
        if (id <= function_last_id() && function_is_idle(id))
            return frame;
    }
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return NULL;
}
