/* Replays plain events. They do not show exceptions or longjmp, so an exit also closes the calls
   above its own, as `llvm-xray account --deduce-sibling-calls` has it. */
#include "replay/plain_replay.h"

#include "read/reader.h"
#include "read/trace_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Calls that are left by exceptions pile up for as long as their catcher runs. */
#define MOST_OPEN_CALLS (1U << 17)

struct plain_player {
    struct call_stack stack;
    uint64_t ticks, now; /* of its latest event; they never go back */
    bool has_jumped;     /* that event was a jump, whose call is closed at the next one */
};

struct plain_replay {
    struct plain_event_sink sink;
    struct trace *trace;
    struct plain_player *players;
    struct timebase_line line;
    uint64_t origin_ns;
    uint64_t unwound, unentered, unfinished, backwards, too_deep;
};

static void advance(struct plain_replay *replay, struct plain_player *player, uint64_t ticks)
{
    if (ticks < player->ticks) {
        replay->backwards++;
        return;
    }
    if (ticks < replay->line.first || ticks > replay->line.last)
        replay->line = timebase_line_at(&replay->trace->timebase, ticks);

    const uint64_t now = timebase_line_ns(&replay->line, ticks) - replay->origin_ns;

    player->ticks = ticks;
    player->now = MAX(player->now, now);
}

static bool is_open(const struct call_stack *stack, uint32_t function)
{
    return stack->context->openers[function].first_track == stack->track.number ||
           keymap_get(&stack->context->other_openers, keymap_pair(stack->track.number, function));
}

static void enter(struct plain_replay *replay, struct plain_player *player, uint32_t function)
{
    struct call_stack *stack = &player->stack;

    if (stack->count == MOST_OPEN_CALLS) {
        call_stack_close_all(stack, CALL_LOST, player->now);
        replay->too_deep++;
    }
    stack->track.thread->calls++;
    /* Exits are matched by function, so the frame needs no id. */
    call_stack_push(stack, 0, function, 0, player->now);
}

static void leave(struct plain_replay *replay, struct plain_player *player, uint32_t function,
                  bool is_jump)
{
    struct call_stack *stack = &player->stack;

    if (!stack->top || (stack->top->call.function != function && !is_open(stack, function))) {
        replay->unentered++;
        return;
    }
    for (; stack->top->call.function != function; replay->unwound++)
        call_stack_unwind(stack, 1, CALL_UNWOUND, player->now);
    player->has_jumped = is_jump;
    if (!is_jump)
        call_stack_pop(stack, CALL_RETURNED, player->now);
}

/* The time from the jump until now may have been spent in a callee that has no sleds. */
static void close_jumper(struct plain_player *player, uint64_t jumped_at)
{
    if (player->has_jumped)
        call_stack_close_at_jump(&player->stack, player->now - jumped_at, jumped_at);
    player->has_jumped = false;
}

/* A thread's last records may never have been written, so its calls end with what is known. */
static void finish(struct plain_replay *replay, struct plain_player *player)
{
    close_jumper(player, player->now);
    replay->unfinished += player->stack.count;
    call_stack_close_all(&player->stack, CALL_UNENDED, player->now);
    call_stack_release(&player->stack);
}

static void play(struct plain_event_sink *sink, const struct plain_event *event)
{
    struct plain_replay *replay = (struct plain_replay *)sink;
    struct plain_player *player = &replay->players[event->thread];
    struct call_frame *top = player->stack.top;

    if (event->kind == PLAIN_THREAD_END) {
        finish(replay, player);
        return;
    }
    if (!player->stack.track.thread->events++ && event->kind != PLAIN_ARGUMENT) {
        advance(replay, player, event->ticks);
        player->stack.track.thread->first_ns = player->now;
    }
    if (event->kind == PLAIN_ARGUMENT) {
        if (top && top->call.function == event->function && !top->call.values.has_argument)
            call_set_argument(&top->call, event->argument);
        return;
    }

    const uint64_t previous = player->now;

    advance(replay, player, event->ticks);
    close_jumper(player, previous);
    if (event->kind == PLAIN_ENTRY)
        enter(replay, player, event->function);
    else
        leave(replay, player, event->function, event->kind == PLAIN_JUMP);
}

static void state_count(struct trace *trace, enum trace_state state, uint64_t count,
                        const char *what)
{
    if (count)
        notice(&trace->notices, state, "%s: %" PRIu64, what, count);
}

static void state_findings(const struct plain_replay *replay)
{
    struct trace *trace = replay->trace;

    state_count(trace, TRACE_UNENDED, replay->unfinished,
                "calls still open at their thread's last record, and timed up to it");
    state_count(trace, TRACE_INCOMPLETE, replay->unwound,
                "calls with no exit, as after an exception or longjmp, which seem to last until a "
                "caller returns and to make its later calls");
    state_count(trace, TRACE_INCOMPLETE, replay->unentered, "exits with no entry, left out");
    state_count(trace, TRACE_INCOMPLETE, replay->backwards,
                "records earlier than their thread's latest, as when a forked child writes its "
                "parent's again");
    if (replay->too_deep)
        notice(&trace->notices, TRACE_INCOMPLETE,
               "a thread's open calls were all ended each time that they reached %u",
               MOST_OPEN_CALLS);
}

void plain_replay(struct trace *trace, struct call_stack_context *context, uint64_t origin_ns)
{
    struct plain_replay replay = {
        .sink.take = play,
        .trace = trace,
        .players = xalloc_zeroed(trace->threads.count, sizeof *replay.players),
        .line = timebase_line_at(&trace->timebase, trace->header.start_ticks),
        .origin_ns = origin_ns,
    };

    trace_wake(trace);
    for (size_t i = 0; i < trace->threads.count; i++)
        replay.players[i] = (struct plain_player){
            .stack = {.track = {.trace = trace,
                                .thread = &trace->threads.items[i],
                                .number = ++context->track_count},
                      .context = context},
            .ticks = trace->header.start_ticks,
            .now = trace->start_ns - origin_ns,
        };
    trace->reader->read_plain_events(trace, &replay.sink);
    for (size_t i = 0; i < trace->threads.count; i++)
        finish(&replay, &replay.players[i]);
    trace_rest(trace);
    trace->end_ns = trace_ns(trace, trace->header.end_ticks);
    state_findings(&replay);
    free(replay.players);
}
