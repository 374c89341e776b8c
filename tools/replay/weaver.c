/* Before each event of a track, lays the planned pieces over the gap since the one before. */
#include "replay/weaver.h"

#include "read/patchings.h"
#include "replay/annotation.h"
#include "replay/woven_stack.h"

#include <stdlib.h>
#include <sys/param.h>

struct loom {
    struct woven_stack stack;
    uint64_t now;                      /* all before this has been passed on */
    ARRAY(struct off_stretch) pending; /* of the gap since then */
    size_t left_early;                 /* traced calls whose own ends are still to come */
    bool holds_waker;                  /* the sampled calls are there for the next WAKE */
};

/* A part of a gap. */
struct segment {
    uint64_t from, to;
    const struct sampled_piece *piece; /* NULL if no sample tells of it */
    struct off_time off;
};

struct weaver {
    struct call_sink sink;
    struct call_sink *next;
    const struct sample_plan *plan;
    const struct functions *functions;
    uint64_t origin_ns;
    ARRAY(struct loom *) looms; /* by the tracks' numbers; NULL while one has nothing open */
    ARRAY(struct segment) segments;
    const struct trace *trace;
    drop_spans drops; /* of that trace */
};

static struct loom *find_loom(const struct weaver *weaver, const struct track *track)
{
    return track->number < weaver->looms.count ? weaver->looms.items[track->number] : NULL;
}

static struct loom *make_loom(struct weaver *weaver, struct track *track, uint64_t now)
{
    struct loom *loom = xalloc_zeroed(1, sizeof *loom);

    *loom = (struct loom){{.sink = weaver->next, .track = track}, .now = now};
    while (weaver->looms.count <= track->number)
        *ARRAY_PUSH(&weaver->looms) = NULL;
    return weaver->looms.items[track->number] = loom;
}

static void free_loom(struct weaver *weaver, size_t number)
{
    struct loom *loom = weaver->looms.items[number];

    if (!loom)
        return;
    woven_free(&loom->stack);
    free(loom->pending.items);
    free(loom);
    weaver->looms.items[number] = NULL;
}

static void shape(const struct weaver *weaver, struct loom *loom, struct sampled_path path)
{
    woven_shape(&loom->stack, path.count ? weaver->plan->functions.items + path.first : NULL,
                path.count, loom->now);
}

/* Whether some function was dropped at any time in the call. */
static bool is_exposed(struct weaver *weaver, const struct loom *loom, uint64_t end)
{
    const struct trace *trace = loom->stack.track->trace;

    if (weaver->trace != trace)
        patchings_list_drops(weaver->trace = trace, &weaver->drops);
    return drop_spans_meet(&weaver->drops, weaver->origin_ns + woven_top(&loom->stack)->call.start,
                           weaver->origin_ns + end);
}

static void list_segments(struct weaver *weaver, struct woven_call *call, uint64_t from,
                          uint64_t to)
{
    weaver->segments.count = 0;
    while (from < to) {
        while (call->plan && call->next_piece < call->plan->pieces.count &&
               call->plan->pieces.items[call->next_piece].to <= from)
            call->next_piece++;

        const struct sampled_piece *piece =
            call->plan && call->next_piece < call->plan->pieces.count
                ? &call->plan->pieces.items[call->next_piece]
                : NULL;
        const bool is_in_piece = piece && piece->from <= from;
        const uint64_t end = !piece ? to : MIN(to, is_in_piece ? piece->to : piece->from);

        *ARRAY_PUSH(&weaver->segments) =
            (struct segment){from, end, is_in_piece ? piece : NULL, {0}};
        from = end;
    }
}

static uint64_t room_in(const struct segment *segment)
{
    return segment->to - segment->from - off_time_sum(segment->off);
}

/* How well the state fits the segment, from 0 for the best to 2. */
static unsigned misfit(const struct segment *segment, enum off_state state)
{
    const bool is_blocked = segment->piece && segment->piece->is_blocked;

    if (state == OFF_WAITING)
        return is_blocked ? 0 : segment->piece ? 2 : 1;
    return state == OFF_PREEMPTED && is_blocked;
}

/* The trace tells how long the thread was off the processor within a gap, but not when. So waiting
   goes first to where it was seen asleep. Returns what did not fit. */
static uint64_t share_out(struct weaver *weaver, enum off_state state, uint64_t ns)
{
    struct segment *const all = weaver->segments.items;

    for (unsigned rank = 0; rank <= 2 && ns; rank++) {
        uint64_t room = 0;

        for (size_t i = 0; i < weaver->segments.count; i++)
            room += misfit(&all[i], state) == rank ? room_in(&all[i]) : 0;
        for (size_t i = 0; i < weaver->segments.count && room; i++) {
            const uint64_t own = misfit(&all[i], state) == rank ? room_in(&all[i]) : 0;
            const uint64_t share =
                own == room || ns >= room
                    ? MIN(own, ns)
                    : MIN(MIN(own, ns), (uint64_t)((double)ns * (double)own / (double)room));

            off_time_add(&all[i].off, off_time_of(state, share));
            ns -= share;
            room -= own;
        }
    }
    return ns;
}

static void play_segment(const struct weaver *weaver, struct loom *loom,
                         const struct segment *segment)
{
    const uint64_t lengths[] = {[OFF_WAITING] = segment->off.waiting,
                                [OFF_PREEMPTED] = segment->off.preempted,
                                [OFF_UNKNOWN] = segment->off.unknown};
    uint64_t at = segment->to - off_time_sum(segment->off);

    shape(weaver, loom, segment->piece ? segment->piece->path : (struct sampled_path){0});
    if (segment->piece)
        woven_top(&loom->stack)->explained += segment->to - segment->from;
    for (enum off_state state = OFF_WAITING; state <= OFF_UNKNOWN && at < segment->to;
         at += lengths[state++])
        woven_go_off(&loom->stack, (struct off_stretch){state, at, at + lengths[state]});
    loom->now = segment->to;
}

/* Within the innermost traced call. Of the pending stretches, what lies after `to` stays. */
static void fill_gap(struct weaver *weaver, struct loom *loom, uint64_t to, bool is_last)
{
    size_t kept = 0;

    if (!loom->pending.count && !woven_traced(&loom->stack)->plan &&
        woven_top(&loom->stack)->traced == loom->stack.calls.count) {
        loom->now = MAX(loom->now, to);
        return;
    }
    list_segments(weaver, woven_traced(&loom->stack), loom->now, to);

    const bool is_plain = weaver->segments.count <= 1 && is_last;

    if (is_plain && weaver->segments.count)
        play_segment(weaver, loom, weaver->segments.items);
    for (size_t i = 0; i < loom->pending.count; i++) {
        struct off_stretch stretch = loom->pending.items[i];
        const uint64_t end = is_last ? stretch.end : MAX(stretch.start, MIN(stretch.end, to));

        if (is_plain)
            woven_go_off(&loom->stack, stretch);
        else
            stretch.start = end - share_out(weaver, stretch.state, end - stretch.start);
        if (!is_last)
            loom->pending.items[kept++] = stretch;
    }
    loom->pending.count = kept;
    for (size_t i = 0; !is_plain && i < weaver->segments.count; i++)
        play_segment(weaver, loom, &weaver->segments.items[i]);
}

static void advance(struct weaver *weaver, struct loom *loom, uint64_t to)
{
    const struct woven_call *call;

    if (loom->holds_waker && loom->pending.count == 0) {
        loom->now = MAX(loom->now, to);
        return;
    }
    while ((call = woven_traced(&loom->stack)) && call->plan && call->plan->over_at < to &&
           call->traced > 1) {
        fill_gap(weaver, loom, call->plan->over_at, false);
        shape(weaver, loom, (struct sampled_path){0});
        woven_leave(&loom->stack, NULL, loom->now, is_exposed(weaver, loom, loom->now));
        loom->left_early++;
    }
    fill_gap(weaver, loom, to, true);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct weaver *weaver = (struct weaver *)sink;
    struct loom *loom = find_loom(weaver, track);
    const struct planned_call *plan = sample_plan_find(weaver->plan, track, call);
    const bool has_bridge = plan && plan->has_bridge;

    if (loom) {
        loom->holds_waker = false;
        advance(weaver, loom, call->start);
        if (!loom->left_early) {
            woven_traced(&loom->stack)->call.values = caller->values;
            call_copy_piece(&woven_traced(&loom->stack)->call, caller);
        }
        shape(weaver, loom, has_bridge ? plan->bridge : (struct sampled_path){0});
    } else {
        loom = make_loom(weaver, track, call->start);
    }

    struct woven_call *open = woven_enter(&loom->stack, call);
    const struct trace *trace = track->trace;

    open->plan = plan;
    /* The paths that matter begin at the call that set off the snapshot. */
    open->is_unsure = caller && (open->is_unsure || !has_bridge) &&
                      call->function != trace_function(trace, trace->trigger.function);
    if (weaver->functions->all.items[call->function].kind == FUNCTION_UNMAPPED)
        open->explained = UINT64_MAX / 2;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct weaver *weaver = (struct weaver *)sink;
    struct loom *loom = find_loom(weaver, track);

    loom->holds_waker = false;
    advance(weaver, loom, call->end);
    if (loom->left_early) {
        loom->left_early--;
        return;
    }
    shape(weaver, loom, (struct sampled_path){0});
    woven_leave(&loom->stack, call, call->end, is_exposed(weaver, loom, call->end));
    if (!loom->stack.calls.count)
        free_loom(weaver, track->number);
}

static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    struct weaver *weaver = (struct weaver *)sink;
    struct loom *loom = find_loom(weaver, track);

    if (loom) {
        advance(weaver, loom, start);
        loom->stack.parked += end - start;
        loom->stack.stalled += reason == WAIT_STALLED ? end - start : 0;
        loom->now = MAX(loom->now, end);
    }
    if (weaver->next->park)
        weaver->next->park(weaver->next, track, start, end, reason);
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct weaver *weaver = (struct weaver *)sink;
    struct loom *loom = find_loom(weaver, track);

    if (loom)
        *ARRAY_PUSH(&loom->pending) = *stretch;
    else if (weaver->next->go_off)
        weaver->next->go_off(weaver->next, track, call, stretch);
}

/* Enters the calls of the waker's sample that was taken just now, if there is one. */
static void hold_waker(const struct weaver *weaver, struct loom *loom)
{
    const struct woven_call *call = woven_traced(&loom->stack);

    for (size_t i = call->next_piece; call->plan && i < call->plan->pieces.count; i++) {
        const struct sampled_piece *piece = &call->plan->pieces.items[i];

        if (piece->from > loom->now)
            break;
        if (piece->is_waking && piece->from == loom->now) {
            shape(weaver, loom, piece->path);
            loom->holds_waker = true;
            break;
        }
    }
}

static void note(struct call_sink *sink, struct track *track, const struct call *call,
                 const struct call_note *note)
{
    struct weaver *weaver = (struct weaver *)sink;
    struct loom *loom = find_loom(weaver, track);

    if (loom) {
        advance(weaver, loom, note->time);
        loom->holds_waker = false;
        if (note->type == SLED_EXTENDED_SAMPLE)
            hold_waker(weaver, loom);
        call = &woven_top(&loom->stack)->call;
    }
    if (weaver->next->note)
        weaver->next->note(weaver->next, track, call, note);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct call_sink *next = ((struct weaver *)sink)->next;

    next->annotate(next, annotation);
}

static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct call_sink *next = ((struct weaver *)sink)->next;

    return next->add_path(next, path);
}

static void add_durations(struct call_sink *sink, uint32_t function, uint64_t ns, uint64_t count)
{
    struct call_sink *next = ((struct weaver *)sink)->next;

    next->add_durations(next, function, ns, count);
}

struct call_sink *weaver_start(const struct sample_plan *plan, const struct functions *functions,
                               uint64_t origin_ns, struct call_sink *sink)
{
    struct weaver *weaver = xalloc_zeroed(1, sizeof *weaver);

    *weaver = (struct weaver){
        .sink = {.enter = enter,
                 .leave = leave,
                 .park = park,
                 .go_off = go_off,
                 .note = note,
                 .annotate = sink->annotate ? annotate : NULL,
                 .add_path = sink->add_path ? add_path : NULL,
                 .add_durations = sink->add_durations ? add_durations : NULL,
                 .lists_tasks = sink->lists_tasks},
        .next = sink,
        .plan = plan,
        .functions = functions,
        .origin_ns = origin_ns,
    };
    return &weaver->sink;
}

void weaver_finish(struct call_sink *sink)
{
    struct weaver *weaver = (struct weaver *)sink;

    for (size_t i = 0; i < weaver->looms.count; i++)
        free_loom(weaver, i);
    free(weaver->looms.items);
    free(weaver->segments.items);
    free(weaver->drops.items);
    free(weaver);
}
