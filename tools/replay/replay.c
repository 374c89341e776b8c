/* Replays a trace's threads. Each runs until it changes stacks or annotates; those go in order of
 * time, because one thread can resume the fiber, or end the span, of another. */
#include "replay/replay.h"

#include "read/reader.h"
#include "read/trace_file.h"
#include "replay/plain_replay.h"
#include "replay/player.h"
#include "replay/profile_replay.h"
#include "util/table.h"
#include "util/xalloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* What the threads that wait their turn may keep in memory between them, in events. */
#define WAITING_WORDS (4U << 20)

struct replay {
    struct trace *trace;
    struct call_stack_context *context;
    struct annotator annotator;
    struct coroutines coroutines;
    struct keyed_tasks keyed_tasks;
    struct chunk_buffer buffer;
    uint64_t end;

    struct player *players;
    struct player **waiting; /* a heap, earliest first */
    size_t waiting_count;

    ARRAY(struct seat *) fibers;
    struct keymap fibers_by_number; /* to an index, plus 1 */

    /* The missing events lie between these times. Any of them may have run any fiber. */
    bool has_loss;
    uint64_t loss_start, loss_end;
};

static bool is_earlier(const struct player *a, const struct player *b)
{
    return a->now != b->now ? a->now < b->now : a < b;
}

static void wait_for_turn(struct replay *replay, struct player *player)
{
    size_t i = replay->waiting_count++;

    for (; i && is_earlier(player, replay->waiting[(i - 1) / 2]); i = (i - 1) / 2)
        replay->waiting[i] = replay->waiting[(i - 1) / 2];
    replay->waiting[i] = player;
}

static struct player *take_earliest(struct replay *replay)
{
    struct player **heap = replay->waiting;
    struct player *earliest = heap[0], *last = heap[--replay->waiting_count];
    size_t i = 0;

    for (size_t child = 1; child < replay->waiting_count; i = child, child = 2 * i + 1) {
        child += child + 1 < replay->waiting_count && is_earlier(heap[child + 1], heap[child]);
        if (!is_earlier(heap[child], last))
            break;
        heap[i] = heap[child];
    }
    heap[i] = last;
    return earliest;
}

static struct call_stack new_stack(const struct replay *replay, uint32_t fiber)
{
    return (struct call_stack){
        .track = {.trace = replay->trace, .fiber = fiber, .number = ++replay->context->track_count},
        .context = replay->context,
    };
}

static struct seat *fiber_seat(struct replay *replay, uint32_t number)
{
    if (!keymap_get(&replay->fibers_by_number, number)) {
        struct seat *seat = xalloc_zeroed(1, sizeof *seat);

        seat->stack = new_stack(replay, number);
        *ARRAY_PUSH(&replay->fibers) = seat;
        keymap_put(&replay->fibers_by_number, number, (uint32_t)replay->fibers.count);
    }
    return replay->fibers.items[keymap_get(&replay->fibers_by_number, number) - 1];
}

static void leave_seat(struct player *player, uint64_t now)
{
    struct seat *seat = player->seat;

    if (!seat)
        return;
    call_stack_park(&seat->stack, now);
    seat->player = NULL;
    player->seat = NULL;
    /* A program may use millions of fibers, one after another. */
    if (!seat->stack.count)
        call_stack_release(&seat->stack);
}

static void take_seat(struct replay *replay, struct player *player)
{
    struct seat *seat = player->stack ? fiber_seat(replay, player->stack) : &player->own;
    struct call_stack *stack = &seat->stack;

    leave_seat(player, player->now);
    /* A thread that left a fiber for untraced code tells of it only at its next event. */
    if (seat->player)
        leave_seat(seat->player, MAX(player->now, stack->parked_at));
    player->now = MAX(player->now, stack->parked_at);
    if (player->stack) {
        player->unsure = replay->has_loss && stack->parked_at <= replay->loss_end &&
                         player->now >= replay->loss_start;
    } else {
        player->unsure = player->own_unsure;
        player->own_unsure = false;
    }
    stack->track.thread = player->thread;
    call_stack_resume(stack, player->now);
    seat->player = player;
    player->seat = seat;
}

/* Events are missing from the player's time until `ticks`. */
static void pass_loss(struct replay *replay, struct player *player, uint64_t ticks)
{
    if (player->seat)
        call_stack_close_all(&player->seat->stack, CALL_LOST, player->now);
    leave_seat(player, player->now);
    replay->loss_start = replay->has_loss ? MIN(replay->loss_start, player->now) : player->now;
    replay->has_loss = player->own_unsure = true;
    player_advance(player, ticks);
    replay->loss_end = MAX(replay->loss_end, player->now);
}

/* Until when the calls that are open at a thread's last event are known to have been open. A
   snapshot copies one thread after another while they run, but all of them after its trigger. */
static uint64_t known_until(const struct replay *replay)
{
    const struct trace *trace = replay->trace;

    if (!trace->trigger.reason)
        return replay->end;
    return MIN(replay->end, trace_ns(trace, trace->snapshot_ticks) - replay->annotator.origin_ns);
}

/* A thread tells of its time off the processor only once that is over; but not so of a lock. */
static enum off_state state_after_events(const struct call_stack *stack)
{
    const struct libcall *libcall = call_libcall(&stack->top->call);

    return libcall && libcall->lock.kind ? OFF_WAITING : OFF_UNKNOWN;
}

static void close_stack(const struct replay *replay, struct call_stack *stack, uint64_t now)
{
    const uint64_t end = MAX(MAX(now, stack->parked_at), known_until(replay));

    if (stack->count)
        call_stack_go_off(stack, state_after_events(stack), end - MAX(now, stack->parked_at), end);
    call_stack_resume(stack, end);
    if (replay->trace->has_known_end)
        call_stack_close_jumpers(stack, end);
    call_stack_close_all(stack, replay->trace->has_known_end ? CALL_UNFINISHED : CALL_UNENDED, end);
    call_stack_release(stack);
}

static void finish(struct replay *replay, struct player *player, enum events_step step)
{
    if (step == EVENTS_END_LOST) {
        pass_loss(replay, player, 0);
        replay->loss_end = UINT64_MAX;
    }
    if (step == EVENTS_END_EARLY && player->seat)
        call_stack_close_all(&player->seat->stack, CALL_UNFINISHED, player->now);
    replay->end = MAX(replay->end, player->now);
    player_close_dropped(player, MAX(player->now, known_until(replay)));
    close_stack(replay, &player->own.stack, player->now);
    events_free(&player->events);
}

/* Returns false at the end of the thread. */
static bool fetch_events(struct replay *replay, struct player *player)
{
    const bool is_first = !player->events.chunk;
    const enum events_step step = events_advance(&player->events);
    const struct sled_events_head *head = &player->events.head;

    if (player->seat)
        player->seat->stack.parked_at = player->now;
    if (step == EVENTS_MORE)
        return true;
    if (step != EVENTS_CHUNK && step != EVENTS_AFTER_LOSS) {
        finish(replay, player, step);
        return false;
    }
    player->thread->calls += player->events.left_out_calls;
    player->thread->events += player->events.left_out_events;
    if (step == EVENTS_AFTER_LOSS)
        pass_loss(replay, player, events_first_ticks(&player->events));
    else if (is_first && player->awaits_slow_call)
        player_advance(player, replay->trace->trigger.begin_ticks);
    else if (is_first && trace_keeps_latest(replay->trace))
        player_advance(player, events_start_ticks(&player->events));
    else if (is_first && head->stack)
        player_advance(player, events_first_ticks(&player->events));
    if (is_first)
        player->thread->first_ns =
            player->awaits_slow_call
                ? trace_ns(replay->trace, events_start_ticks(&player->events)) - player->origin_ns
                : player->now;
    player->is_unwatched |= is_first && head->sequence == 1 && trace_has_waits(replay->trace);
    player->epoch = head->epoch;
    player->stack = head->stack;
    player->at_head = true;
    return true;
}

static bool has_seat(const struct player *player)
{
    return player->seat && player->seat->stack.track.fiber == player->stack;
}

/* Returns false if the player need not wait. */
static bool yield_to_earlier(struct replay *replay, struct player *player)
{
    if (!replay->waiting_count || !is_earlier(replay->waiting[0], player))
        return false;
    events_set_aside(&player->events, WAITING_WORDS / replay->trace->threads.count + 1);
    wait_for_turn(replay, player);
    return true;
}

/* Plays until the thread ends, or must wait for an earlier one. */
static void take_turn(struct replay *replay, struct player *player)
{
    if (!player->events.chunk && !fetch_events(replay, player))
        return;
    for (;;) {
        if (!has_seat(player)) {
            const bool involves_fiber = player->stack || player->seat;

            if (involves_fiber && yield_to_earlier(replay, player))
                return;
            take_seat(replay, player);
        }

        const enum player_stop stop = player_play(player);

        if (stop == PLAYER_IN_TURN && yield_to_earlier(replay, player))
            return;
        if (stop == PLAYER_LOST)
            pass_loss(replay, player, 0);
        if (stop == PLAYER_USED_UP && !fetch_events(replay, player))
            return;
    }
}

/* Ticks before these are before --from; or 0 if all calls are needed. */
static uint64_t first_wanted_ticks(const struct replay *replay, uint64_t origin_ns)
{
    const struct trace *trace = replay->trace;
    const uint64_t from = replay->context->wanted_from;
    uint64_t ticks = 0;

    if (trace_keeps_latest(trace) || trace->start_ns - origin_ns >= from)
        return 0;
    for (uint64_t bit = UINT64_C(1) << 47; bit; bit >>= 1)
        if (trace_ns(trace, trace->header.start_ticks + ticks + bit) - origin_ns < from)
            ticks += bit;
    return trace->header.start_ticks + ticks;
}

static void add_players(struct replay *replay, uint64_t origin_ns)
{
    struct trace *trace = replay->trace;
    const uint64_t start = trace->header.start_ticks;
    const uint64_t wanted_from = first_wanted_ticks(replay, origin_ns);
    uint64_t last =
        MAX(start, trace->trigger.reason ? trace->snapshot_ticks : trace->header.end_ticks);

    replay->players = xalloc_zeroed(trace->threads.count, sizeof *replay->players);
    replay->waiting = xalloc_zeroed(trace->threads.count, sizeof(struct player *));
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct player *player = &replay->players[i];

        *player = (struct player){
            .events = {.trace = trace,
                       .thread = &trace->threads.items[i],
                       .buffer = &replay->buffer,
                       .wanted_from = wanted_from},
            .thread = &trace->threads.items[i],
            .annotator = &replay->annotator,
            .coroutines = &replay->coroutines,
            .keyed_tasks = &replay->keyed_tasks,
            .origin_ns = origin_ns,
            .ticks = start,
            .line = timebase_line_at(&trace->timebase, start),
            .now = trace->start_ns - origin_ns,
            .own.stack = new_stack(replay, 0),
        };
        player->own.stack.track.thread = player->thread;
        player->awaits_slow_call = events_begin_in_slow_call(&player->events);

        const uint64_t ticks = events_last_ticks(&player->events);

        last = MAX(last, ticks);
        wait_for_turn(replay, player);
    }
    /* Knowing the end now lets each thread's open calls be closed as soon as it is played. */
    replay->end = MAX(timebase_ns(&trace->timebase, last), trace->alive_ns) - origin_ns;
}

/* Says where the way that time was split makes a figure wrong by more than a little. */
static void doubt_split(const struct replay *replay)
{
    struct trace *trace = replay->trace;
    uint64_t unplaced = 0;
    char time[TABLE_CELL_SIZE];

    for (size_t i = 0; i < trace->threads.count; i++)
        unplaced += replay->players[i].unplaced_ns;
    if (unplaced && unplaced >= (trace->end_ns - trace->start_ns) / 100)
        notice(&trace->notices, TRACE_WHOLE,
               "%s of what is shown as running was spent off the processor, in stretches too short "
               "for the threads' own clocks to place; allow perf_event_open for exact times",
               table_format_time(time, unplaced));
    if (trace->header.features & SLED_TRACE_FEATURE_NO_QUEUEING)
        notice(&trace->notices, TRACE_WHOLE,
               "for some threads, waiting includes the time that a woken thread queued for a "
               "processor; that is known for up to 64 at a time, and only with /proc");
}

void replay_trace(struct trace *trace, struct call_stack_context *context, uint64_t origin_ns)
{
    struct replay replay = {
        .trace = trace,
        .context = context,
        .keyed_tasks = {.trace = trace},
        .coroutines = {trace, origin_ns, context->sink->lists_stray_ends},
        .annotator = {.trace = trace, .sink = context->sink, .origin_ns = origin_ns}};

    if (trace->reader->read_plain_events) {
        plain_replay(trace, context, origin_ns);
        return;
    }
    trace_wake(trace);
    /* Paths before buffers: a buffer that is still there afterwards is not yet in the paths. */
    if (trace_is_profile(trace))
        profile_replay(trace, context->filter, context->sink);
    add_players(&replay, origin_ns);
    while (replay.waiting_count)
        take_turn(&replay, take_earliest(&replay));
    annotator_finish(&replay.annotator, replay.end);
    for (size_t i = 0; i < replay.fibers.count; i++) {
        close_stack(&replay, &replay.fibers.items[i]->stack, 0);
        free(replay.fibers.items[i]);
    }
    trace_rest(trace);
    trace->end_ns = origin_ns + replay.end;
    if (trace->lost_events && trace_is_profile(trace))
        notice(&trace->notices, TRACE_INCOMPLETE,
               "the profile ended in the middle of an update, so up to %" PRIu64
               " events are missing from it",
               trace->lost_events);
    else if (trace->lost_events)
        notice(&trace->notices, TRACE_INCOMPLETE, "%" PRIu64 " events were lost while tracing",
               trace->lost_events);
    if (trace_is_profile(trace) && trace_stops_at_jumps(trace))
        notice(&trace->notices, TRACE_WHOLE,
               "Sled 0.1.0 timed a function that ends in a tail call only up to its jump, and its "
               "profiles do not say which those are; record it again for whole times");
    doubt_split(&replay);
    coroutines_finish(&replay.coroutines);
    keyed_tasks_free(&replay.keyed_tasks);
    if (context->has_cut)
        notice(&trace->notices, TRACE_WHOLE,
               "too many tasks outlive their callers to follow them all, so some are cut short; "
               "look for a task that is never ended");
    context->has_cut = false;
    keymap_free(&replay.fibers_by_number);
    free(replay.fibers.items);
    free(replay.waiting);
    free(replay.players);
    chunk_buffer_free(&replay.buffer);
}
