/* What each kind of event does to a stack. An event that does not fit is never forced to. */
#include "replay/player.h"

#include "read/patchings.h"
#include "replay/call_values.h"
#include "replay/frequent_events.h"
#include "replay/wait_events.h"

#include <inttypes.h>
#include <sys/param.h>

void player_advance(struct player *player, uint64_t ticks)
{
    if (ticks <= player->ticks)
        return;
    if (ticks > player->line.last)
        player->line = timebase_line_at(&player->events.trace->timebase, ticks);

    const uint64_t now = timebase_line_ns(&player->line, ticks) - player->origin_ns;

    player->ticks = ticks;
    player->now = MAX(player->now, now);
}

/* Always returns false. */
static bool damaged(const struct player *player, const char *fault)
{
    struct trace *trace = player->events.trace;

    notice(&trace->notices, TRACE_DAMAGED,
           "the events of thread %" PRIu32 " at byte %" PRIu64 " %s", player->thread->id.tid,
           player->events.chunk->offset, fault);
    return false;
}

static void enter(struct player *player, uint32_t id, uint8_t origin)
{
    const struct trace *trace = player->events.trace;
    const uint32_t function = trace_function(trace, id);
    const bool is_unknown_callers = !id && origin & CALL_INHERITED;

    /* A running process can have loaded a library since the scan. */
    if (function == FUNCTION_UNKNOWN && !is_unknown_callers && !trace->running &&
        !player->undescribed) {
        damaged(player, "call a function that the trace does not describe");
        player->undescribed = true;
    }
    call_stack_push(&player->seat->stack, id, function, origin, player->now);
}

/* How long it is until the next event, or 0 if that is not at hand. */
static uint64_t silence_ahead(const struct player *player)
{
    struct events ahead = player->events;

    ahead.head.epoch = player->epoch;

    const uint64_t ticks = events_first_ticks(&ahead);

    return ticks > player->ticks ? trace_duration_ns(ahead.trace, ticks - player->ticks) : 0;
}

static bool leave(struct player *player, uint32_t id, enum call_ending ending)
{
    struct call_stack *stack = &player->seat->stack;

    if (!call_stack_depth(stack))
        return damaged(player, "return from a call that is not open");

    const uint32_t innermost = call_stack_innermost_call(stack)->id;

    if (innermost != id && innermost != CALL_STACK_UNKNOWN_ID)
        return damaged(player, "return from a call that is not the innermost");
    if (ending == CALL_JUMPED)
        call_stack_close_at_jump(stack, silence_ahead(player), player->now);
    else
        call_stack_unwind(stack, 1, ending, player->now);
    return true;
}

static bool jump(struct player *player, uint32_t id)
{
    struct call_stack *stack = &player->seat->stack;

    if (call_stack_depth(stack) && call_stack_innermost_call(stack)->id == id)
        call_stack_note_jump(stack, call_stack_innermost_call(stack), player->now);
    return true;
}

static void pass_unwatched(const struct player *player, uint64_t until)
{
    if (player->is_unwatched && player->seat->stack.top)
        call_stack_go_off(&player->seat->stack, OFF_UNKNOWN, UINT64_MAX, until);
}

/* Closes up to `count` innermost calls whose exits went unseen, each at the time of its function's
   unpatching, between `earliest` and `latest`. Returns how many it closed. */
static uint64_t close_unpatched(struct player *player, uint64_t count, bool only_dropped,
                                uint64_t earliest, uint64_t latest)
{
    const struct trace *trace = player->events.trace;
    struct call_stack *stack = &player->seat->stack;
    uint64_t closed = 0;

    for (; trace->patchings.count && closed < count && call_stack_depth(stack); closed++) {
        const struct call_frame *frame = call_stack_innermost_call(stack);
        const struct sled_trace_patching *patching = patchings_find(
            trace, frame->id, player->origin_ns + frame->call.start, player->origin_ns + latest);

        if (!patching || (only_dropped && !patching->by_budget))
            break;

        const uint64_t unpatched = trace_ns(trace, patching->ticks) - player->origin_ns;

        earliest = MAX(earliest, unpatched);
        pass_unwatched(player, earliest);
        if (earliest > player->now)
            call_stack_go_off(stack, OFF_UNKNOWN, earliest - player->now, earliest);
        call_stack_unwind(stack, 1, CALL_UNPATCHED, earliest);
    }
    return closed;
}

void player_close_dropped(struct player *player, uint64_t end)
{
    if (player->seat == &player->own)
        close_unpatched(player, UINT64_MAX, true, player->now, end);
}

/* A call that the budget dropped looks unwound if its function has been patched again since. */
static bool unwind(struct player *player, uint32_t count, enum call_ending ending)
{
    struct call_stack *stack = &player->seat->stack;

    if (count > call_stack_depth(stack))
        return damaged(player, "close more calls than are open");

    const uint64_t closed =
        close_unpatched(player, count, ending == CALL_UNWOUND, stack->parked_at, player->now);

    pass_unwatched(player, player->now);
    call_stack_unwind(stack, count - closed, ending, player->now);
    return true;
}

/* Calls are closed by unpatching, by leaving a fiber that is not followed, or by a MUTE that
   follows at once and takes tasks too. */
static bool close_calls(struct player *player, uint32_t count)
{
    const struct events *events = &player->events;
    struct call_stack *stack = &player->seat->stack;

    if (events->next == events->end || !event_is_extended(*events->next, SLED_EXTENDED_MUTE) ||
        count > call_stack_depth(stack))
        return unwind(player, count,
                      trace_keeps_latest(events->trace) ? CALL_SUSPENDED : CALL_UNPATCHED);
    close_unpatched(player, count, true, stack->parked_at, player->now);
    pass_unwatched(player, player->now);
    call_stack_close_all(stack, CALL_PAUSED, player->now);
    return true;
}

static bool set_argument(struct player *player, uint64_t argument)
{
    const struct call_stack *stack = &player->seat->stack;

    if (!call_stack_depth(stack))
        return damaged(player, "hold the argument of no call");

    struct call *call = &call_stack_innermost_call(stack)->call;

    if (call->function != FUNCTION_UNKNOWN)
        call_set_argument(call, argument);
    return true;
}

static bool follows_open(const struct player *player, uint64_t event_number)
{
    return player->open_event && event_number == player->open_event + 1;
}

/* Faulty values are left out, but say nothing against the calls. */
static bool set_values(struct player *player, bool at_exit, const uint64_t *payload, size_t words)
{
    struct call_stack *stack = &player->seat->stack;
    const struct trace *trace = player->events.trace;

    if (!at_exit && follows_open(player, player->thread->events) && !player->stated_innermost)
        return true;
    if (!call_stack_depth(stack))
        return damaged(player, "hold the values of no call");

    const struct call_frame *frame = call_stack_innermost_call(stack);
    const struct valued_function *function = value_plans_of_id(&trace->values, frame->id);

    if (frame->call.function == FUNCTION_UNKNOWN || (!function && trace->running))
        return true;
    if (function && value_record_fill(call_stack_record(stack, function), at_exit, payload, words))
        return true;
    if (!player->has_faulty_values)
        damaged(player, "hold values that the trace does not describe");
    player->has_faulty_values = true;
    return true;
}

static bool annotate(struct player *player, uint64_t event, const uint64_t *payload)
{
    /* A profile has kept none of the earlier ones. */
    if (trace_is_profile(player->events.trace))
        return true;
    if (payload && !keyed_tasks_translate(player->keyed_tasks, &event, &payload))
        return damaged(player, "hold a malformed annotation");

    const struct annotated at = {event,
                                 payload,
                                 player->now,
                                 &player->seat->stack,
                                 &player->own.stack.track,
                                 &player->latest_marker};
    const enum annotator_result result = annotator_play(player->annotator, &at);

    if (result == ANNOTATOR_MALFORMED)
        return damaged(player, "hold a malformed annotation");
    if (result == ANNOTATOR_PLAYED)
        return true;
    if (!player->events.trace->running)
        return damaged(player, "use a name that the trace does not describe");
    /* The process has made the label since the scan. */
    events_stop_early(&player->events);
    return true;
}

/* Opens the call that set off a snapshot at the time that the trigger gives. What it did before the
   ring begins at `ticks` is unknown, and must not pass for its own time. */
static void enter_slow_call(struct player *player, uint32_t id, uint64_t ticks)
{
    struct call_stack *stack = &player->seat->stack;

    player->awaits_slow_call = false;
    player->thread->calls++;
    enter(player, id, 0);
    call_stack_push(stack, CALL_STACK_UNKNOWN_ID, FUNCTION_UNKNOWN, CALL_INHERITED, player->now);
    player_advance(player, ticks);
    call_stack_go_off(stack, OFF_UNKNOWN, UINT64_MAX, player->now);
    call_stack_pop(stack, CALL_RETURNED, player->now);
}

/* Whether the paths of a profile have what the thread did before the events at hand. */
static bool follows_profile(const struct player *player)
{
    const struct trace *trace = player->events.trace;

    return trace_is_profile(trace) &&
           (player->events.head.sequence > 1 || trace->header.version == SLED_TRACE_OLDEST_VERSION);
}

static bool inherit(struct player *player, const uint64_t *payload)
{
    struct call_stack *stack = &player->seat->stack;
    const uint64_t depth = call_stack_depth(stack);

    player->open_event = player->thread->events;
    player->stated_innermost = false;
    if (payload[1] < depth) {
        player->stated_innermost =
            payload[1] + 1 == depth && call_stack_innermost_call(stack)->id == payload[0];
        return true;
    }
    if (payload[0] > SLED_EVENT_VALUE_MASK || payload[1] > UINT32_MAX ||
        (payload[1] > depth && stack->hidden))
        return damaged(player, "state an open call that cannot be");
    player->stated_innermost = true;
    if (!player->awaits_slow_call)
        player_advance(player, payload[2]);
    if (payload[1] > depth)
        call_stack_push_unknown(stack, payload[1] - depth, player->now);
    /* Of a recursion, only the outermost call sets off a snapshot. */
    if (player->awaits_slow_call && payload[0] == player->events.trace->trigger.function)
        enter_slow_call(player, (uint32_t)payload[0], payload[2]);
    else
        enter(player, (uint32_t)payload[0],
              CALL_INHERITED | (follows_profile(player) ? CALL_PROFILED : 0));
    return true;
}

static bool stall(struct player *player, const uint64_t *payload)
{
    struct call_stack *stack = &player->seat->stack;
    const uint64_t ns = trace_duration_ns(player->events.trace, payload[0]);

    player->thread->stalls += payload[1];
    player->thread->stalled_ns += ns;
    call_stack_stall(stack, player->now - MIN(ns, player->now - stack->parked_at), player->now);
    return true;
}

static bool mark_piece(struct player *player, const uint64_t *payload)
{
    coroutines_play(player->coroutines, &player->seat->stack, payload, player->now);
    return true;
}

/* `event` has been taken, and its payload is next. */
static bool play_extended(struct player *player, uint64_t event)
{
    struct events *events = &player->events;
    const uint64_t *payload = events->next;
    const size_t words = sled_event_payload_words(event);
    const enum sled_extended_type type = sled_extended_type_of(event);

    if (words > (size_t)(events->end - payload)) {
        events->next = events->end;
        return damaged(player, "end inside an event");
    }
    events->next += words;
    if (type == SLED_EXTENDED_VALUES || type == SLED_EXTENDED_RESULTS)
        return set_values(player, type == SLED_EXTENDED_RESULTS, payload, words);
    if (type == SLED_EXTENDED_OPEN)
        return words >= 3 ? inherit(player, payload) : damaged(player, "hold too short an event");
    if (type == SLED_EXTENDED_STALL)
        return words >= 2 ? stall(player, payload) : damaged(player, "hold too short an event");
    if (type == SLED_EXTENDED_COROUTINE)
        return words >= 2 ? mark_piece(player, payload)
                          : damaged(player, "hold too short an event");
    if (type == SLED_EXTENDED_OFF_CPU && words > 3)
        player->unplaced_ns += trace_duration_ns(events->trace, payload[3]);
    if (is_wait_event(type))
        return wait_events_play(&player->seat->stack, event, payload, player->now) ||
               damaged(player, "hold a malformed event of waiting");
    if (type == SLED_EXTENDED_THREAD_END && !call_stack_depth(&player->own.stack))
        call_stack_close_all(&player->own.stack, CALL_UNFINISHED,
                             player->seat == &player->own ? player->now
                                                          : player->own.stack.parked_at);
    if (type != SLED_EXTENDED_ARGUMENT)
        return annotate(player, event, payload);
    return words ? set_argument(player, payload[0]) : damaged(player, "hold too short an event");
}

static bool is_preamble(const struct player *player, uint64_t event)
{
    return sled_event_kind(event) == SLED_EVENT_EPOCH ||
           event_is_extended(event, SLED_EXTENDED_OPEN) ||
           (event_is_extended(event, SLED_EXTENDED_VALUES) &&
            follows_open(player, player->thread->events + 1));
}

/* Plays the OPEN events that lead a chunk, since they name calls that its depth counts. */
static void play_preamble(struct player *player)
{
    struct events *events = &player->events;

    while (events->next < events->end && is_preamble(player, *events->next)) {
        const uint64_t event = *events->next++;

        player->thread->events++;
        if (sled_event_kind(event) == SLED_EVENT_EPOCH)
            player->epoch = (uint32_t)event;
        else
            play_extended(player, event);
    }
}

/* Brings the stack to the depth that the chunk's head gives. */
static void enter_chunk(struct player *player)
{
    struct call_stack *stack = &player->seat->stack;
    const uint64_t depth = player->events.head.depth;
    const bool sure = player->events.head.sequence > player->thread->chunks[0].sequence &&
                      !player->unsure && call_stack_depth(stack) != CALL_STACK_ANY_DEPTH;

    player->at_head = player->undescribed = false;
    if (call_stack_depth(stack) == depth && !player->unsure)
        return;
    if (sure)
        damaged(player, "begin at another depth than the events before them end");
    call_stack_close_all(stack, CALL_LOST, player->now);
    play_preamble(player);
    if (call_stack_depth(stack) < depth)
        call_stack_push_unknown(
            stack, stack->hidden ? CALL_STACK_ANY_DEPTH : depth - call_stack_depth(stack),
            player->now);
}

static void check_stack(struct player *player)
{
    struct call_stack *stack = &player->seat->stack;

    if (player->at_head) {
        enter_chunk(player);
    } else if (player->unsure) {
        call_stack_close_all(stack, CALL_LOST, player->now);
        call_stack_push_unknown(stack, CALL_STACK_ANY_DEPTH, player->now);
    }
    player->unsure = false;
}

/* A SWITCH is left to the caller. Returns false if events are missing or wrong here. */
static bool play_event(struct player *player, uint64_t event)
{
    const uint32_t value = sled_event_value(event);

    switch (sled_event_kind(event)) {
    case SLED_EVENT_ENTRY:
        player->thread->calls++;
        enter(player, value, 0);
        return true;
    case SLED_EVENT_EXIT:
        return leave(player, value, CALL_RETURNED);
    case SLED_EVENT_TAIL:
        return leave(player, value,
                     trace_stops_at_jumps(player->events.trace) ? CALL_JUMPED : CALL_TAIL);
    case SLED_EVENT_JUMP:
        return jump(player, value);
    case SLED_EVENT_LAPSE:
        return leave(player, value, CALL_LAPSED);
    case SLED_EVENT_UNWIND:
        return unwind(player, value, CALL_UNWOUND);
    case SLED_EVENT_CLOSE:
        return close_calls(player, value);
    case SLED_EVENT_TASK_END:
        coroutines_check_task_end(player->coroutines, &player->seat->stack, value);
        return annotate(player, event, NULL);
    case SLED_EVENT_TASK_BEGIN:
        return annotate(player, event, NULL);
    case SLED_EVENT_EPOCH:
        player->epoch = (uint32_t)event;
        return true;
    case SLED_EVENT_EXTENDED:
        return play_extended(player, event);
    default:
        return true;
    }
}

/* Nearly all of a replay is spent here. It stops at the first event that needs any care. */
static void play_frequent_events(struct player *player)
{
    const uint64_t *const first = player->events.next;
    const uint64_t epoch = keymap_pair(player->epoch, 0);
    struct call_stack *stack = &player->seat->stack;
    const size_t count_before = stack->count;
    const uint64_t jumps_before = stack->jumps;
    struct timebase_line line = player->line;

    line.first_ns -= player->origin_ns;
    if (player->ticks >> 32 != player->epoch || player->ticks > line.last ||
        timebase_line_ns(&line, player->ticks) != player->now)
        return;
    /* `first` may wrap, which the subtraction in timebase_line_ns undoes. */
    line.first -= epoch;
    line.last -= epoch;

    const uint64_t *next = frequent_events_play(player->events.trace, stack, first,
                                                player->events.end, line, (uint32_t)player->ticks);

    if (next == first)
        return;
    player_advance(player, epoch | (uint32_t)next[-1]);
    player->events.next = next;
    player->thread->events += (size_t)(next - first);
    player->thread->calls +=
        ((size_t)(next - first) - (stack->jumps - jumps_before) + stack->count - count_before) / 2;
}

/* Calls that were open as tracing began may have waited or run until their thread's first event.
   A stall is no part of that time, and a call that was unpatched ends somewhere in it. */
static bool play_first_event(struct player *player, uint64_t event)
{
    const unsigned kind = sled_event_kind(event);

    if (kind != SLED_EVENT_CLOSE && kind != SLED_EVENT_UNWIND &&
        !event_is_extended(event, SLED_EXTENDED_STALL) &&
        !event_is_extended(event, SLED_EXTENDED_OFF_CPU))
        pass_unwatched(player, player->now);

    const bool is_sound = play_event(player, event);

    player->is_unwatched = event_is_extended(event, SLED_EXTENDED_STALL);
    return is_sound;
}

static bool needs_order(const struct player *player, uint64_t event)
{
    return event_is_extended(event, SLED_EXTENDED_COROUTINE) ||
           event_is_extended(event, SLED_EXTENDED_KEYED_TASK) ||
           annotator_needs_order(player->annotator, event);
}

enum player_stop player_play(struct player *player)
{
    struct events *events = &player->events;

    check_stack(player);
    for (;;) {
        if (!player->is_unwatched)
            play_frequent_events(player);
        if (events->next == events->end || sled_event_kind(*events->next) == SLED_EVENT_NONE) {
            events->next = events->end;
            return PLAYER_USED_UP;
        }

        const uint64_t event = *events->next;

        player->seat->stack.parked_at = player->now;
        if (event_has_time(event))
            player_advance(player, keymap_pair(player->epoch, (uint32_t)event));
        player->has_turn = !player->has_turn && needs_order(player, event);
        if (player->has_turn)
            return PLAYER_IN_TURN;
        events->next++;
        player->thread->events++;

        const bool is_first = player->is_unwatched && event_has_time(event);

        if (!(is_first ? play_first_event(player, event) : play_event(player, event)))
            return PLAYER_LOST;
        if (sled_event_kind(event) == SLED_EVENT_SWITCH) {
            player->stack = sled_event_value(event);
            return PLAYER_SWITCHED;
        }
    }
}
