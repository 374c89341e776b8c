/* Keeps the calls that the trace holds open equal to the shadow stack. */
#include "handlers/trace_stack.h"

#include "core/session.h"
#include "handlers/trigger.h"
#include "record/store.h"

static bool close_calls(struct log *log, unsigned kind, uint32_t count, uint64_t time)
{
    if (count && !log_event(log, kind, count, time))
        return false;
    log->position.depth -= count;
    return true;
}

/* States calls that the trace has not seen begin: a forked child's, those made during a pause, or a
   fiber's that moved unseen. */
static bool state_open_calls(struct log *log, struct stack *stack, uint32_t depth, uint64_t time)
{
    const bool known = stack->stated == log->trace;

    if (log->muted || (known && !stack->stale)) {
        if (log->muted && !stack->stale)
            stack->stale = depth + 1;
        log->position.depth = depth;
        return true;
    }
    log->position.depth = known ? stack->stale - 1 : 0;
    stack->stated = log->trace;
    stack->stale = 0;
    if (!close_calls(log, SLED_EVENT_CLOSE, log->position.depth, time))
        return false;
    for (; log->position.depth < depth; log->position.depth++) {
        const struct frame *frame = &stack->frames[log->position.depth + 1];
        const uint64_t payload[] = {frame_function(frame), log->position.depth, time};

        if (!log_extended(log, SLED_EXTENDED_OPEN, payload, SLED_COUNT(payload), time))
            return false;
    }
    return true;
}

bool record_switch(struct log *log, struct stack *stack, uint32_t depth, uint64_t time)
{
    if (!log->muted && log_policy.store->stands_alone) {
        if (!close_calls(log, SLED_EVENT_CLOSE, log->position.depth, time))
            return false;
        stack->stated = 0;
    } else if (!log->muted && log->stack != stack->id) {
        if (!log_event(log, SLED_EVENT_SWITCH, stack->id, time))
            return false;
        log->stack = stack->id;
    }
    return state_open_calls(log, stack, depth, time);
}

/* The frames are still there, just above the top. */
static bool record_unwinding(struct log *log, const struct stack *stack, uint32_t count,
                             uint64_t time)
{
    const struct frame *frames = stack_top(stack);

    while (count) {
        const uint8_t patched =
            *function_state(frame_function(&frames[count])) & FUNCTION_EXITS_PATCHED;
        uint32_t alike = 1;

        while (alike < count && (*function_state(frame_function(&frames[count - alike])) &
                                 FUNCTION_EXITS_PATCHED) == patched)
            alike++;
        if (!close_calls(log, patched ? SLED_EVENT_UNWIND : SLED_EVENT_CLOSE, alike, time))
            return false;
        for (; alike; alike--)
            trigger_call_ended(log, &frames[count--], time);
    }
    return true;
}

bool record_repair(struct thread *thread, const struct repair *repair, uint64_t time)
{
    struct stack *stack = thread->shadow.current;

    return close_calls(&thread->log, SLED_EVENT_UNWIND, repair->abandoned, time) &&
           (!repair->switched ||
            record_switch(&thread->log, stack, stack->depth + repair->unwound, time)) &&
           record_unwinding(&thread->log, stack, repair->unwound, time);
}

bool record_pause(struct thread *thread, uint64_t time)
{
    const uint64_t reason = thread->ignored       ? SLED_MUTE_IGNORED
                            : session_is_paused() ? SLED_MUTE_PAUSED
                                                  : 0;
    struct stack *stack = thread->shadow.current;
    struct log *log = &thread->log;

    if (log->muted == (reason != 0))
        return true;
    if (!reason) {
        log_unmute(log);
        log->position.depth = 0;
        return log_extended(log, SLED_EXTENDED_UNMUTE, NULL, 0, time) &&
               record_switch(log, stack, stack->depth, time);
    }
    /* In one chunk, so that a reader sees why the calls are closed. */
    if (!log_reserve(log, 3, time) || !close_calls(log, SLED_EVENT_CLOSE, stack->depth, time) ||
        !log_extended(log, SLED_EXTENDED_MUTE, &reason, 1, time) || !log_mute(log))
        return false;
    stack->stale = 1;
    log->position.depth = stack->depth;
    return true;
}
