/* Keeps the calls that the trace holds open equal to the shadow stack. */
#include "recorder/calls.h"

#include "os/clock.h"
#include "session/session.h"
#include "recorder/call_values.h"
#include "recorder/log/thread_log.h"
#include "recorder/off_cpu/off_cpu.h"
#include "recorder/snapshot/slow_call.h"
#include "recorder/log/store.h"
#include "recorder/file/writer.h"
#include "session/budget.h"
#include "session/narrowing.h"
#include "session/view.h"
#include "registers.h"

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
        const struct open_values values = call_values_of(frame);

        if ((values.count && !log_reserve(log, 2 + SLED_COUNT(payload) + values.count, time)) ||
            !log_extended(log, SLED_EXTENDED_OPEN, payload, SLED_COUNT(payload), time) ||
            (values.count &&
             !log_extended(log, SLED_EXTENDED_VALUES, values.words, values.count, time)))
            return false;
    }
    return true;
}

bool calls_record_switch(struct log *log, struct stack *stack, uint32_t depth, uint64_t time)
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

static bool end_call(struct log *log, const struct frame *frame, uint64_t time)
{
    if (!log_event(log, frame_ending(frame), frame_function(frame), time))
        return false;
    slow_call_ended(log, frame, time);
    log->position.depth--;
    return true;
}

static bool has_exits(const struct frame *frame)
{
    return !frame_function(frame) ||
           *function_state(frame_function(frame)) & FUNCTION_EXITS_PATCHED;
}

/* Ends the `count` calls up to `last`, which a repair has cut off. A call that had jumped has
   lapsed, unless its callee was itself left without returning. */
static bool end_cut_calls(struct log *log, const struct frame *last, uint32_t count, uint64_t time)
{
    for (uint32_t alike; count; count -= alike, last -= alike) {
        const bool unwound = has_exits(last);

        alike = 1;
        if (frame_has_jumped(last)) {
            if (!end_call(log, last, time))
                return false;
            continue;
        }
        while (alike < count &&
               (frame_has_jumped(last - alike) ? unwound : has_exits(last - alike) == unwound))
            alike++;
        if (!close_calls(log, unwound ? SLED_EVENT_UNWIND : SLED_EVENT_CLOSE, alike, time))
            return false;
        for (uint32_t i = 0; i < alike; i++)
            slow_call_ended(log, last - i, time);
    }
    return true;
}

bool calls_record_repair(struct thread *thread, const struct repair *repair, uint64_t time)
{
    struct stack *stack = thread->shadow.current;
    struct log *log = thread_log(thread);

    return (repair->last_abandoned
                ? end_cut_calls(log, repair->last_abandoned, repair->abandoned, time)
                : close_calls(log, SLED_EVENT_UNWIND, repair->abandoned, time)) &&
           (!repair->switched ||
            calls_record_switch(log, stack, stack->depth + repair->unwound, time)) &&
           end_cut_calls(log, stack_top(stack) + repair->unwound, repair->unwound, time);
}

static bool is_dropped(uint32_t id)
{
    return id && *function_role(id) & ROLE_DROPPED;
}

/* Their exits will not be seen, and the callees of later calls from the same place would be taken
   for theirs. */
static bool close_dropped(struct log *log, struct stack *stack, uint64_t time)
{
    uint32_t depth = stack->depth;

    while (depth && is_dropped(frame_function(&stack->frames[depth])))
        depth--;
    if (log->muted || depth == stack->depth)
        return true;
    if (!close_calls(log, SLED_EVENT_CLOSE, stack->depth - depth, time))
        return false;
    stack_cut(stack, depth);
    return true;
}

bool calls_record_drops(struct thread *thread, uint64_t time)
{
    struct stack *stack = thread->shadow.current;
    struct log *log = thread_log(thread);
    const uint32_t drops = budget_drops();

    /* A dropped call with a callee open is closed once that returns, which must come here. */
    for (uint32_t depth = 1; log->drops != drops && depth < stack->depth; depth++)
        if (is_dropped(frame_function(&stack->frames[depth])))
            stack->frames[depth + 1].tag |= FRAME_SLOW_EXIT;
    log->drops = drops;
    return close_dropped(log, stack, time);
}

static bool record_entry(struct log *log, struct stack *stack, const struct hit *hit)
{
    const uint32_t id = hit_function(hit);
    const bool is_left_out = session_hides(stack->depth, id) || is_dropped(id);
    const struct valued_function *const valued = is_left_out ? NULL : valued_function(id);
    uint64_t words[LOG_MOST_VALUE_WORDS];
    const uint16_t count = valued ? values_read_hit(valued, CALL_ENTRY, hit, NULL, words) : 0;
    uintptr_t argument = 0;

    /* Saving a buffer takes a while. Let that fall outside the call that happens to fill it. */
    if (!log_reserve(log, LOG_ENTRY_WORDS + (count ? LOG_INTERRUPTION_WORDS + 1U + count : 0),
                     clock_ticks()) ||
        !log_end_stall(log))
        return false;
    if (is_left_out) {
        stack_cut(stack, stack->depth);
        return true;
    }

    uint64_t time = clock_ticks();

    /* If the thread has been held up since its job began, that was in the caller. */
    if (!off_cpu_record(hot.thread, &time) || !log_event(log, SLED_EVENT_ENTRY, id, time))
        return false;
    stack_push(stack, hit)->stamp = time;
    log->position.depth = stack->depth;
    if ((valued ? valued->wants_argument : *function_role(id) & ROLE_ARGUMENT) &&
        !function_is_only_coroutine(id) &&
        hit_register(hit, function_record(id)->argument, &argument) &&
        !log_extended(log, SLED_EXTENDED_ARGUMENT, &(uint64_t){argument}, 1, time))
        return false;
    return !count || call_values_record(log, stack, words, count);
}

/* As in the fast path, a jump must not come last in a full buffer. */
static bool record_jump(struct log *log, struct frame *top, const struct hit *hit, uint64_t time)
{
    slow_call_note_jump(top, hit, time);
    return log_reserve(log, LOG_ENTRY_WORDS, time) &&
           log_event(log, SLED_EVENT_JUMP, frame_function(top), time);
}

static bool end_top_call(struct log *log, struct stack *stack, const struct hit *hit, uint64_t time)
{
    if (!call_values_record_results(log, stack_top(stack), hit, time) ||
        !end_call(log, stack_top(stack), time))
        return false;
    stack_cut(stack, stack->depth - 1);
    return true;
}

/* The stack holds only the calls that are alive at the hit. */
static bool record_placed(struct log *log, struct stack *stack, struct hit hit, uint64_t time)
{
    for (;;) {
        const enum step step = step_once_placed(stack_top(stack), &hit);

        if (step == STEP_CALL)
            return record_entry(log, stack, &hit);
        if (step == STEP_JUMP)
            return record_jump(log, stack_top(stack), &hit, time);
        if (step == STEP_NOTHING)
            return true;
        if (!end_top_call(log, stack, &hit, time))
            return false;
        if (step == STEP_RETURN)
            hit = hit_after_return(&hit);
    }
}

bool calls_record_hit(struct thread *thread, const struct hit *hit, uint64_t time)
{
    struct stack *stack = thread->shadow.current;
    struct repair repair = {0};
    enum step step;

    while ((step = narrowing_step(stack, hit)) == STEP_CLOSE)
        if (!end_top_call(thread_log(thread), stack, hit, time))
            return false;
    /* Probed calls and full buffers come here with nothing to repair, and a search costs dearly.
     */
    if (step == STEP_REPAIR && !shadow_repair(&thread->shadow, hit, thread->mask, &repair)) {
        writer_out_of_memory();
        return false;
    }

    struct log *log = thread_log(thread);
    const bool is_entry = hit_kind(hit) == SLED_EVENT_ENTRY;

    stack = thread->shadow.current;
    return calls_record_repair(thread, &repair, time) &&
           (!is_entry || close_dropped(log, stack, time)) &&
           (repair.orphan || record_placed(log, stack, *hit, time)) &&
           (is_entry || close_dropped(log, stack, time));
}

bool calls_record_earlier(struct thread *thread, const struct hit *entry, uint64_t since)
{
    const uint32_t id = hit_function(entry);
    struct log *log = thread_log(thread);
    struct repair repair = {0};

    if (id && !stack_expects_entry(thread->shadow.current, entry->sp) &&
        !shadow_repair(&thread->shadow, entry, thread->mask, &repair)) {
        writer_out_of_memory();
        return false;
    }

    struct stack *stack = thread->shadow.current;
    const uint64_t payload[] = {id, stack->depth, since};

    if (!calls_record_repair(thread, &repair, since) ||
        !log_extended(log, SLED_EXTENDED_OPEN, payload, SLED_COUNT(payload), since))
        return false;

    struct frame *frame = stack_push(stack, entry);

    frame->tag =
        (frame->tag & ~((uint32_t)SLED_EVENT_ENTRY << SLED_EVENT_VALUE_BITS)) | FRAME_BEGUN_EARLIER;
    frame->stamp = since;
    log->position.depth = stack->depth;
    return true;
}

bool calls_record_repatching(struct thread *thread, uint64_t since, uint64_t time)
{
    struct stack *stack = thread->shadow.current;
    struct log *log = thread_log(thread);
    uint32_t depth = stack->depth;

    while (depth && !frame_has_jumped(&stack->frames[depth]) &&
           view_patching_time(frame_function(&stack->frames[depth])) > since)
        depth--;
    if (log->muted || depth == stack->depth)
        return true;
    if (!close_calls(log, SLED_EVENT_CLOSE, stack->depth - depth, time))
        return false;
    stack_cut(stack, depth);
    return true;
}

bool calls_record_pause(struct thread *thread, uint64_t time)
{
    const uint64_t reason = thread->ignored       ? SLED_MUTE_IGNORED
                            : session_is_paused() ? SLED_MUTE_PAUSED
                                                  : 0;
    struct stack *stack = thread->shadow.current;
    struct log *log = thread_log(thread);

    if (log->muted == (reason != 0))
        return true;
    if (!reason) {
        log_unmute(log);
        log->position.depth = 0;
        return log_extended(log, SLED_EXTENDED_UNMUTE, NULL, 0, time) &&
               calls_record_switch(log, stack, stack->depth, time);
    }
    /* In one chunk, so that a reader sees why the calls are closed. */
    if (!log_reserve(log, 3, time) || !close_calls(log, SLED_EVENT_CLOSE, stack->depth, time) ||
        !log_extended(log, SLED_EXTENDED_MUTE, &reason, 1, time) || !log_mute(log))
        return false;
    stack->stale = 1;
    log->position.depth = stack->depth;
    return true;
}
