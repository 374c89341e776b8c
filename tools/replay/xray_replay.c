/* Replays an XRay log. XRay does not follow exceptions or longjmp, so an exit also closes the calls
   above its own, as `llvm-xray account --deduce-sibling-calls` has it. */
#include "replay/xray_replay.h"

#include "read/xray/xray_log.h"
#include "util/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* Calls that are left by exceptions pile up for as long as their catcher runs. */
#define MOST_OPEN_CALLS (1U << 17)

struct xray_player {
    struct call_stack stack;
    uint64_t ticks, now; /* of its latest record; they never go back */
    bool has_jumped;     /* that record was a tail exit, whose call is closed at the next one */
};

struct xray_replay {
    struct trace *trace;
    struct xray_player *players;
    struct timebase_line line;
    uint64_t origin_ns;
    uint64_t unwound, unentered, unfinished, backwards, too_deep;
};

static void advance(struct xray_replay *replay, struct xray_player *player, uint64_t ticks)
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

static void enter(struct xray_replay *replay, struct xray_player *player, uint32_t function)
{
    struct call_stack *stack = &player->stack;

    if (stack->count == MOST_OPEN_CALLS) {
        call_stack_close_all(stack, CALL_LOST, player->now);
        replay->too_deep++;
    }
    stack->track.thread->calls++;
    /* Exits are matched by function, and XRay's ids can be those that a stack reserves. */
    call_stack_push(stack, 0, function, 0, player->now);
}

static void leave(struct xray_replay *replay, struct xray_player *player, uint32_t function,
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
static void close_jumper(struct xray_player *player, uint64_t jumped_at)
{
    if (player->has_jumped)
        call_stack_close_at_jump(&player->stack, player->now - jumped_at, jumped_at);
    player->has_jumped = false;
}

static void play(struct xray_replay *replay, struct xray_player *player,
                 const struct xray_record *record)
{
    const uint32_t function = trace_function(replay->trace, record->id);
    struct call_frame *top = player->stack.top;

    if (!player->stack.track.thread->events++ && record->type == XRAY_CALL_RECORD) {
        advance(replay, player, record->call.ticks);
        player->stack.track.thread->first_ns = player->now;
    }
    if (record->type == XRAY_ARGUMENT_RECORD) {
        if (top && top->call.function == function && !top->call.has_argument) {
            top->call.has_argument = true;
            top->call.argument = record->argument.value;
        }
        return;
    }

    const uint64_t previous = player->now;

    advance(replay, player, record->call.ticks);
    close_jumper(player, previous);
    if (record->kind == XRAY_EXIT || record->kind == XRAY_TAIL)
        leave(replay, player, function, record->kind == XRAY_TAIL);
    else
        enter(replay, player, function);
}

static void play_run(struct xray_replay *replay, struct xray_cursor *cursor)
{
    const struct xray_log *log = replay->trace->xray;
    uint64_t latest_key = 0;
    uint32_t number = 0;

    while (xray_cursor_advance(cursor)) {
        progress_add(cursor->count * sizeof *cursor->records);
        for (size_t i = 0; i < cursor->count; i++) {
            const struct xray_record *record = &cursor->records[i];
            const uint64_t key = xray_thread_key(log, record);

            if (!number || key != latest_key)
                number = keymap_get(&log->threads, key);
            latest_key = key;
            if (number && xray_record_is_sound(record))
                play(replay, &replay->players[number - 1], record);
        }
    }
}

/* A thread's last records may never have been written, so its calls end with what is known. */
static void finish(struct xray_replay *replay, struct xray_player *player)
{
    close_jumper(player, player->now);
    replay->unfinished += player->stack.count;
    call_stack_close_all(&player->stack, CALL_UNENDED, player->now);
    call_stack_release(&player->stack);
}

static void state_count(struct trace *trace, enum trace_state state, uint64_t count,
                        const char *what)
{
    if (count)
        notice(&trace->notices, state, "%s: %" PRIu64, what, count);
}

static void state_findings(const struct xray_replay *replay)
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

void replay_xray_log(struct trace *trace, struct call_stack_context *context, uint64_t origin_ns)
{
    const struct xray_log *log = trace->xray;
    struct xray_cursor cursor = {.trace = trace};
    struct xray_replay replay = {
        .trace = trace,
        .players = xalloc_zeroed(trace->threads.count, sizeof *replay.players),
        .line = timebase_line_at(&trace->timebase, trace->header.start_ticks),
        .origin_ns = origin_ns,
    };

    trace_wake(trace);
    for (size_t i = 0; i < trace->threads.count; i++)
        replay.players[i] = (struct xray_player){
            .stack = {.track = {.trace = trace,
                                .thread = &trace->threads.items[i],
                                .number = ++context->track_count},
                      .context = context},
            .ticks = trace->header.start_ticks,
            .now = trace->start_ns - origin_ns,
        };
    for (size_t i = 0; i < log->runs.count; i++) {
        const struct xray_run *run = &log->runs.items[i];

        if (i && run[-1].thread != run->thread)
            finish(&replay, &replay.players[run[-1].thread]);
        cursor.offset = run->start;
        cursor.end = run->end;
        play_run(&replay, &cursor);
    }
    for (size_t i = 0; i < trace->threads.count; i++)
        finish(&replay, &replay.players[i]);
    trace_rest(trace);
    trace->end_ns = trace_ns(trace, trace->header.end_ticks);
    state_findings(&replay);
    free(replay.players);
}
