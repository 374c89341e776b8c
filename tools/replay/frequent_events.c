/* The entries and exits that need no care, played as fast as they can be. */
#include "replay/frequent_events.h"

static inline bool is_exit_of(uint64_t exit, uint64_t entry)
{
    return exit >> 32 == sled_event(SLED_EVENT_EXIT, sled_event_value(entry), 0) >> 32;
}

/* Plays an event that names the innermost call, if it is a part of a tail call and needs no care.
 */
__attribute__((noinline)) static bool
play_tail_event(const struct trace *trace, struct call_stack *stack, unsigned kind, uint64_t now)
{
    if (kind == SLED_EVENT_JUMP)
        call_stack_note_jump(stack, stack->top, now);
    else if (kind == SLED_EVENT_LAPSE)
        call_stack_unwind(stack, 1, CALL_LAPSED, now);
    else if (kind == SLED_EVENT_TAIL && !trace_stops_at_jumps(trace))
        call_stack_pop(stack, CALL_TAIL, now);
    else
        return false;
    return true;
}

const uint64_t *frequent_events_play(const struct trace *trace, struct call_stack *stack,
                                     const uint64_t *next, const uint64_t *end,
                                     struct timebase_line line, uint32_t ticks)
{
    for (; next < end; next++) {
        const uint64_t event = *next;
        const unsigned kind = sled_event_kind(event);
        const uint32_t id = sled_event_value(event);

        if ((uint32_t)event < ticks || (uint32_t)event > line.last)
            break;
        ticks = (uint32_t)event;

        const uint64_t now = timebase_line_ns(&line, ticks);

        if (kind != SLED_EVENT_ENTRY) {
            if (!stack->top || stack->top->id != id)
                break;
            if (kind == SLED_EVENT_EXIT)
                call_stack_pop(stack, CALL_RETURNED, now);
            else if (!play_tail_event(trace, stack, kind, now))
                break;
            continue;
        }
        if (id >= trace->low_id_count || trace->low_ids[id] == FUNCTION_UNKNOWN)
            break;

        const uint32_t function = trace->low_ids[id];

        if (next + 1 < end && is_exit_of(next[1], event) && (uint32_t)next[1] >= ticks &&
            (uint32_t)next[1] <= line.last &&
            call_stack_pass_leaf(stack, function, now, timebase_line_ns(&line, (uint32_t)next[1])))
            ticks = (uint32_t) * ++next;
        else
            call_stack_push(stack, id, function, 0, now);
    }
    return next;
}
