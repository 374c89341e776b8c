/* Finds the slowest calls in one pass. Each chosen call is summed by path while it is open; at its
   end the sums go into each path's histograms, and are kept only if it is among the slowest. */
#include "analysis/slowest.h"

#include "analysis/call_copies.h"
#include "analysis/slow_sums.h"
#include "analysis/slowest_rank.h"
#include "replay/annotation.h"
#include "replay/call_marks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A call's tag is its path, or 0 outside the chosen calls, or one of these inside one. */
#define TAG_IDLE UINT32_MAX
#define TAG_UNDER_IDLE (UINT32_MAX - 1)

/* The chosen call that a track has open. The track's tag is its index, plus 1. */
struct open_call {
    struct call first_piece;
    uint64_t total, stalled, idle; /* of its pieces so far */
    struct off_time off, idle_off;
    struct slow_sums sums; /* by path */
};

struct finder {
    struct call_sink sink;
    struct slowest *slowest;
    const struct functions *functions;
    const bool *chosen;
    struct value_tests *tests;
    size_t most;
    uint64_t least_weight; /* no lighter call can be among the slowest */

    ARRAY(struct open_call) open;
    ARRAY(uint32_t) spare_tags;
    struct seen_calls seen;
};

static void begin_call(struct finder *finder, struct track *track, const struct call *call)
{
    if (finder->spare_tags.count) {
        track->tag = finder->spare_tags.items[--finder->spare_tags.count];
    } else {
        *ARRAY_PUSH(&finder->open) = (struct open_call){0};
        track->tag = (uint32_t)finder->open.count;
    }
    finder->open.items[track->tag - 1].first_piece = *call;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct finder *finder = (struct finder *)sink;
    const uint32_t parent = caller ? caller->tag : 0;

    call->tag = 0;
    /* Samples show only pieces of a call. */
    if (!parent && (!finder->chosen[call->function] || call->origin & CALL_SAMPLED))
        return;
    if (parent >= TAG_UNDER_IDLE || (parent && finder->functions->all.items[call->function].idle)) {
        call->tag = parent >= TAG_UNDER_IDLE ? TAG_UNDER_IDLE : TAG_IDLE;
        return;
    }
    call->tag = path_tree_reach(&finder->slowest->paths, parent, call->function);
    /* A call that moved to a new parent is still open. */
    if (!track->tag)
        begin_call(finder, track, call);
}

/* NULL if it has none to show. */
static struct value_list *keep_values(const struct trace *trace, const struct call *call)
{
    struct value_list list;

    call_values_list(&list, trace, call, SLED_USE_SHOWN);
    return value_list_keep(&list);
}

static void add_callee(struct valued_callee *callee, const struct trace *trace,
                       const struct call *call)
{
    if (call->ending == CALL_MOVED || call->origin & CALL_SAMPLED ||
        (callee->calls++ && call_duration(call) <= callee->longest))
        return;
    free(callee->values);
    *callee = (struct valued_callee){call->function, callee->calls, call_duration(call),
                                     keep_values(trace, call)};
}

static void free_values(struct slow_call *slow)
{
    for (size_t i = 0; i < slow->parts.count; i++)
        free(slow->parts.items[i].callee.values);
    free(slow->values);
}

static struct call_copy copy_of(const struct slow_call *slow)
{
    return (struct call_copy){&slow->call, slow->trace, slow->thread, slow->is_whole};
}

static uint64_t weight_of(const struct slow_call *slow)
{
    return call_weight(&slow->call) - slow->idle;
}

/* The place that a call may take: its other copy's, a new one, or the quickest call's. */
static struct slow_call *find_place(struct finder *finder, const struct slow_call *slow)
{
    struct slowest *slowest = finder->slowest;
    struct slow_call *place = NULL;

    for (size_t i = 0; i < slowest->calls.count; i++) {
        struct slow_call *kept = &slowest->calls.items[i];

        if (call_copy_is_part(copy_of(kept), copy_of(slow)))
            return kept;
        if (!place || weight_of(kept) <= weight_of(place))
            place = kept;
    }
    if (slowest->calls.count < finder->most) {
        place = ARRAY_PUSH(&slowest->calls);
        *place = (struct slow_call){0};
    }
    return place;
}

static void keep_if_slow(struct finder *finder, struct slow_call *slow, struct open_call *open)
{
    if (weight_of(slow) < finder->least_weight)
        return;

    struct slow_call *place = find_place(finder, slow);

    if (place->trace && weight_of(slow) <= weight_of(place)) {
        if (!call_copy_is_part(copy_of(place), copy_of(slow)))
            finder->least_weight = weight_of(place) + 1;
        return;
    }
    free_values(place);
    slow->values = keep_values(slow->trace, &slow->call);
    slow->parts = place->parts;
    slow->parts.count = open->sums.parts.count;
    ARRAY_RESERVE(&slow->parts, open->sums.parts.count);
    memcpy(slow->parts.items, open->sums.parts.items,
           open->sums.parts.count * sizeof *open->sums.parts.items);
    for (size_t i = 0; i < open->sums.parts.count; i++)
        open->sums.parts.items[i].callee.values = NULL;
    *place = *slow;
}

static void add_to_histograms(struct finder *finder, const struct call *call,
                              const struct open_call *open)
{
    histogram_add(&slowest_path(finder->slowest, call->tag)->totals, call->total - open->idle);
    slowest_path(finder->slowest, call->tag)->marks |= call_lasting_marks(call);
    for (size_t i = 0; i < open->sums.parts.count; i++) {
        const struct slow_part *part = &open->sums.parts.items[i];

        histogram_add(&slowest_path(finder->slowest, part->path)->calls, part->calls);
        histogram_add(&slowest_path(finder->slowest, part->path)->self, part->self);
    }
}

static void add_to_split_histograms(struct finder *finder, const struct call *call,
                                    const struct open_call *open)
{
    histogram_add(&slowest_path(finder->slowest, call->tag)->preempted_totals,
                  open->off.preempted - open->idle_off.preempted);
    for (size_t i = 0; i < open->sums.parts.count; i++) {
        const struct slow_part *part = &open->sums.parts.items[i];
        struct slow_path *path = slowest_path(finder->slowest, part->path);

        if (!path->split_self)
            path->split_self = xalloc_zeroed(1, sizeof *path->split_self);
        histogram_add(&path->split_self->running, running_time(part->self, part->off));
        histogram_add(&path->split_self->waiting, part->off.waiting);
        histogram_add(&path->split_self->preempted, part->off.preempted);
    }
}

static void end_call(struct finder *finder, struct track *track, const struct call *last_piece)
{
    struct open_call *open = &finder->open.items[track->tag - 1];
    struct slow_call slow = {.call = *last_piece, .trace = track->trace, .thread = track->thread};
    const enum call_ending ending = last_piece->ending;

    slow.call.start = open->first_piece.start;
    slow.call.origin = open->first_piece.origin;
    /* Pieces from before it was outermost belong to another chosen call. */
    slow.call.total = open->total;
    slow.call.earlier = 0;
    slow.call.stalled = open->stalled;
    slow.call.has_waits = false;
    slow.off = open->off;
    slow.idle = open->idle;
    slow.idle_off = open->idle_off;
    slow.fiber = track->fiber;
    slow.has_waits = trace_has_waits(track->trace);
    if (!slow.call.values.has_argument && open->first_piece.values.has_argument)
        call_set_argument(&slow.call, open->first_piece.values.argument);
    slow.marks = (call_lasting_marks(&slow.call) & (uint32_t)MARKS_OF_MERGED_CALLS) |
                 function_marks(finder->functions, slow.call.function) |
                 (call_marks(last_piece) & MARK_TRIMMED);
    slow.is_whole = !slow.call.origin && ending <= CALL_UNWOUND;
    if (seen_calls_add(&finder->seen, copy_of(&slow)) &&
        value_tests_pass(finder->tests, track->trace, last_piece)) {
        if (slow.is_whole)
            add_to_histograms(finder, &slow.call, open);
        if (slow.is_whole && slow.has_waits)
            add_to_split_histograms(finder, &slow.call, open);
        keep_if_slow(finder, &slow, open);
    }
    while (open->sums.parts.count) {
        const struct slow_part *part = &open->sums.parts.items[--open->sums.parts.count];

        keymap_remove(&open->sums.parts_by_key, part->path);
        free(part->callee.values);
    }
    open->total = open->stalled = open->idle = 0;
    open->off = open->idle_off = (struct off_time){0};
    *ARRAY_PUSH(&finder->spare_tags) = track->tag;
    track->tag = 0;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct finder *finder = (struct finder *)sink;

    if (!call->tag || call->tag == TAG_UNDER_IDLE)
        return;

    struct open_call *open = &finder->open.items[track->tag - 1];

    if (call->tag == TAG_IDLE) {
        open->idle += call->total;
        off_time_add(&open->idle_off, call_off(call));
        return;
    }

    struct slow_part *part = slow_sums_add_call(&open->sums, call->tag, call, finder->functions);

    if (slowest_path(finder->slowest, call->tag)->link.parent) {
        if (trace_has_values(track->trace))
            add_callee(&part->callee, track->trace, call);
        return;
    }
    open->total += call->total;
    open->stalled += call->stalled;
    off_time_add(&open->off, call_off(call));
    if (call->ending != CALL_MOVED)
        end_call(finder, track, call);
}

/* A task that is held across co_await becomes a span, and may well be the slowest of its name. */
static void annotate(struct call_sink *sink, const struct annotation *span)
{
    struct finder *finder = (struct finder *)sink;

    finder->slowest->spans +=
        span->kind == ANNOTATION_BEGIN &&
        finder->functions->all.items[span->function].kind == FUNCTION_OVERLAPPED &&
        finder->chosen[span->function - SLED_SPAN_TASK];
}

static bool chooses_task(const struct functions *functions, const bool *chosen)
{
    for (size_t i = 0; i < functions->all.count; i++)
        if (functions->all.items[i].kind == FUNCTION_TASK && chosen[i])
            return true;
    return false;
}

static int slowest_first(const void *left, const void *right)
{
    const struct slow_call *a = left, *b = right;

    if (weight_of(a) != weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    return (a->call.start > b->call.start) - (a->call.start < b->call.start);
}

static void free_finder(struct finder *finder)
{
    for (size_t i = 0; i < finder->open.count; i++)
        slow_sums_free(&finder->open.items[i].sums);
    free(finder->open.items);
    free(finder->spare_tags.items);
    seen_calls_free(&finder->seen);
}

void slowest_init(struct slowest *slowest)
{
    *slowest = (struct slowest){0};
    path_tree_init(&slowest->paths, sizeof(struct slow_path));
    activities_init(&slowest->activities);
}

static void find(struct slowest *slowest, struct traces *traces, const bool *chosen,
                 struct value_tests *tests, size_t most,
                 void (*replay)(struct traces *traces, struct call_sink *sink))
{
    struct finder finder = {
        .sink = {.enter = enter,
                 .leave = leave,
                 .annotate = chooses_task(&traces->functions, chosen) ? annotate : NULL,
                 .needs_idle_calls = true},
        .slowest = slowest,
        .functions = &traces->functions,
        .chosen = chosen,
        .tests = tests,
        .most = most};

    slowest_init(slowest);
    replay(traces, &finder.sink);
    for (size_t i = 0; i < slowest->calls.count; i++)
        slowest_rank_parts(slowest, &slowest->calls.items[i]);
    if (slowest->calls.count)
        qsort(slowest->calls.items, slowest->calls.count, sizeof *slowest->calls.items,
              slowest_first);
    free_finder(&finder);
}

void slowest_find(struct slowest *slowest, struct traces *traces, const bool *chosen,
                  struct value_tests *tests, size_t most)
{
    find(slowest, traces, chosen, tests, most, traces_replay);
}

void slowest_find_again(struct slowest *slowest, struct traces *traces, const bool *chosen,
                        size_t most)
{
    find(slowest, traces, chosen, &(struct value_tests){0}, most, traces_replay_again);
}

static void free_call(struct slow_call *slow)
{
    for (size_t i = 0; i < slow->parts.count; i++)
        reasons_free(slow->parts.items[i].reasons);
    free_values(slow);
    free(slow->parts.items);
    keymap_free(&slow->valued_parts);
    keymap_free(&slow->sampled_paths);
}

static void free_path(struct slow_path *path)
{
    histogram_free(&path->calls);
    histogram_free(&path->self);
    histogram_free(&path->totals);
    histogram_free(&path->preempted_totals);
    if (!path->split_self)
        return;
    histogram_free(&path->split_self->running);
    histogram_free(&path->split_self->waiting);
    histogram_free(&path->split_self->preempted);
    free(path->split_self);
}

void slowest_free(struct slowest *slowest)
{
    for (size_t i = 0; i < slowest->calls.count; i++)
        free_call(&slowest->calls.items[i]);
    free(slowest->calls.items);
    for (size_t i = 0; i < slowest->paths.count; i++)
        free_path(slowest_path(slowest, i));
    path_tree_free(&slowest->paths);
    activities_free(&slowest->activities);
}
