/* Gathers what the page shows. What is worth keeping is known only at the end of a trace, so each
   replay chooses what the next one keeps: the functions, their slowest calls, and what those did.
 */
#include "analysis/overview.h"

#include "replay/annotation.h"
#include "replay/call_marks.h"
#include "replay/value_text.h"
#include "replay/wait_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Only calls that are this part of a slow one keep their details, which bounds the memory. */
#define LEAST_DETAILED_SHARE 200

struct weight {
    uint64_t total, self;
    bool has_run;
};

struct pass {
    struct call_sink sink;
    struct overview *report;
    struct weight *weights;     /* for each function, while they are being chosen */
    struct call_graph graph;    /* while calls are counted */
    ARRAY(uint32_t) path_nodes; /* in the flame, for each path of a profile */
};

static struct overview *report_of(struct call_sink *sink)
{
    return ((struct pass *)sink)->report;
}

static struct call_sink *graph_of(struct call_sink *sink)
{
    return &((struct pass *)sink)->graph.sink;
}

static struct overview_row *row_of(const struct overview *report, uint32_t function)
{
    return &report->rows.items[report->row_of[function]];
}

static void weigh(struct call_sink *sink, uint32_t function, uint64_t total, uint64_t self)
{
    struct weight *weight = &((struct pass *)sink)->weights[function];

    *weight = (struct weight){weight->total + total, weight->self + self, true};
}

static void weigh_call(struct call_sink *sink, struct track *track, const struct call *call)
{
    (void)track;
    weigh(sink, call->function, call->recursive ? 0 : call->total, call->self);
}

static uint32_t weigh_path(struct call_sink *sink, const struct call_path *path)
{
    weigh(sink, path->function, path->recursive ? 0 : path->total, path->self);
    return 0;
}

static void weigh_span(struct call_sink *sink, const struct annotation *annotation)
{
    if (tally_takes_span(&report_of(sink)->traces->functions, annotation))
        weigh(sink, annotation->function, annotation->end - annotation->start, 0);
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_self(const void *left, const void *right, void *all)
{
    const struct weight *weights = all;

    return descending(weights[*(const uint32_t *)left].self,
                      weights[*(const uint32_t *)right].self);
}

static int by_total(const void *left, const void *right, void *all)
{
    const struct weight *weights = all;

    return descending(weights[*(const uint32_t *)left].total,
                      weights[*(const uint32_t *)right].total);
}

static void add_row(struct overview *report, uint32_t function)
{
    report->row_of[function] = (uint32_t)report->rows.count;
    *ARRAY_PUSH(&report->rows) = (struct overview_row){.sums.function = function};
}

/* Half of the rows go by self time, and the rest by total. */
static void choose_functions(struct overview *report)
{
    const size_t all = report->traces->functions.all.count, half = OVERVIEW_MOST_FUNCTIONS / 2;
    struct pass pass = {
        .sink = {.leave = weigh_call, .add_path = weigh_path, .annotate = weigh_span},
        .report = report,
        .weights = xalloc_zeroed(all, sizeof *pass.weights)};
    uint32_t *order = xalloc_zeroed(all, sizeof *order);
    size_t count = 0;

    traces_replay(report->traces, &pass.sink);
    for (uint32_t i = 0; i < all; i++)
        if (pass.weights[i].has_run)
            order[count++] = i;
    if (count > OVERVIEW_MOST_FUNCTIONS) {
        qsort_r(order, count, sizeof *order, by_self, pass.weights);
        qsort_r(order + half, count - half, sizeof *order, by_total, pass.weights);
        report->functions_left_out = count - OVERVIEW_MOST_FUNCTIONS;
    }
    for (size_t i = 0; i < MIN(count, OVERVIEW_MOST_FUNCTIONS); i++)
        add_row(report, order[i]);
    free(order);
    free(pass.weights);
}

static void rank_call(struct overview_row *row, const struct track *track, const struct call *call)
{
    uint32_t place = row->slow_count;

    while (place && call_weight(&row->slowest[place - 1].call) < call_weight(call))
        place--;
    if (place == OVERVIEW_SLOW_CALLS || trace_is_profile(track->trace))
        return;
    row->slow_count = MIN(row->slow_count + 1, OVERVIEW_SLOW_CALLS);
    memmove(&row->slowest[place + 1], &row->slowest[place],
            (row->slow_count - 1 - place) * sizeof *row->slowest);
    row->slowest[place] = (struct overview_slow_call){
        .call = *call, .trace = track->trace, .thread = track->thread, .track = track->number};
}

static void count_entry(struct call_sink *sink, struct track *track, struct call *call,
                        const struct call *caller)
{
    struct overview *report = report_of(sink);

    graph_of(sink)->enter(graph_of(sink), track, call, caller);
    call->tag =
        flame_enter(&report->flame, caller ? caller->tag : 0, report->row_of[call->function]);
}

static void count_call(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct overview *report = report_of(sink);
    struct overview_row *row = row_of(report, call->function);
    const struct flame_node figures = {.calls = !call->origin,
                                       .total = call->total,
                                       .self = call->self,
                                       .doubt = call_doubt(call),
                                       .off = call_off(call),
                                       .self_off = call_self_off(call),
                                       .marks = call_lasting_marks(call)};

    graph_of(sink)->leave(graph_of(sink), track, call);
    flame_add(&report->flame, call->tag, &figures);
    flame_leave(&report->flame, call->tag);
    if (report->row_of[call->function] == OVERVIEW_OTHER_FUNCTIONS)
        return;
    tally_add_call(&row->sums, call, call->recursive);
    if (!call->recursive && call->ending != CALL_MOVED && call->function != FUNCTION_UNKNOWN)
        rank_call(row, track, call);
}

/* The node is never left, since a later path may name it as its caller. */
static uint32_t count_path(struct call_sink *sink, const struct call_path *path)
{
    struct overview *report = report_of(sink);
    struct overview_row *row = row_of(report, path->function);
    const struct flame_node figures = {.calls = path->calls,
                                       .total = path->total,
                                       .self = path->self,
                                       .doubt = path->doubt,
                                       .off = path->off,
                                       .self_off = path->self_off,
                                       .marks = path_marks(path)};
    struct pass *pass = (struct pass *)sink;
    const uint32_t caller = path->caller ? pass->path_nodes.items[path->caller - 1] : 0;
    const uint32_t node = flame_enter(&report->flame, caller, report->row_of[path->function]);

    flame_add(&report->flame, node, &figures);
    if (path->function != FUNCTION_OTHER_PATHS)
        tally_add_path(&row->sums, path, path->recursive);
    *ARRAY_PUSH(&pass->path_nodes) = node;
    return graph_of(sink)->add_path(graph_of(sink), path);
}

static void count_durations(struct call_sink *sink, uint32_t function, uint64_t ns, uint64_t count)
{
    histogram_add_many(&row_of(report_of(sink), function)->sums.durations, ns, count);
}

static void count_span(struct call_sink *sink, const struct annotation *annotation)
{
    const struct overview *report = report_of(sink);

    if (tally_takes_span(&report->traces->functions, annotation))
        tally_add_span(&row_of(report, annotation->function)->sums, annotation);
}

static void finish_edges(struct pass *pass)
{
    struct overview *report = pass->report;

    call_graph_finish(&pass->graph);
    heavy_edges_choose(&report->edges, &pass->graph, report->row_of, report->rows.count);
    call_graph_free(&pass->graph);
    free(pass->path_nodes.items);
}

static void finish_flames(struct overview *report)
{
    const size_t most = report->has_split ? OVERVIEW_MOST_SPLIT_PATHS : OVERVIEW_MOST_PATHS;
    struct flame_node *rows = xalloc_zeroed(report->rows.count, sizeof *rows);

    for (size_t i = 0; i < report->rows.count; i++) {
        const struct tally_row *sums = &report->rows.items[i].sums;

        rows[i] = (struct flame_node){.calls = sums->calls,
                                      .self = sums->self,
                                      .doubt = sums->doubt,
                                      .self_off = sums->self_off,
                                      .marks = sums->marks};
    }
    flame_invert(&report->inverted, &report->flame, rows, report->rows.count, most / 2);
    flame_trim(&report->flame, most);
    free(rows);
}

static int by_slowest_call(const void *left, const void *right, void *all)
{
    const struct overview_row *rows = all;

    return descending(call_weight(&rows[*(const uint32_t *)left].slowest[0].call),
                      call_weight(&rows[*(const uint32_t *)right].slowest[0].call));
}

static void choose_timelines(struct overview *report)
{
    for (uint32_t i = 0; i < report->rows.count; i++)
        if (report->rows.items[i].slow_count)
            *ARRAY_PUSH(&report->timed) = i;
    if (report->timed.count)
        qsort_r(report->timed.items, report->timed.count, sizeof *report->timed.items,
                by_slowest_call, report->rows.items);
    for (; report->timed.count > OVERVIEW_MOST_TIMED_FUNCTIONS; report->timed_left_out++)
        report->rows.items[report->timed.items[--report->timed.count]].slow_count = 0;
}

/* A track's tag is the innermost slow call that is open on it, as a number from 1. */
static struct overview_slow_call *open_slow_call(const struct overview *report,
                                                 const struct track *track)
{
    const uint32_t number = track->tag - 1;

    if (!track->tag)
        return NULL;
    return &report->rows.items[number / OVERVIEW_SLOW_CALLS].slowest[number % OVERVIEW_SLOW_CALLS];
}

static void draw_entry(struct call_sink *sink, struct track *track, struct call *call,
                       const struct call *caller)
{
    const struct overview *report = report_of(sink);
    struct overview_row *row = row_of(report, call->function);

    (void)caller;
    call->tag = track->tag;
    for (uint32_t i = 0; i < row->slow_count; i++) {
        struct overview_slow_call *slow = &row->slowest[i];

        if (slow->call.start == call->start && slow->call.depth == call->depth &&
            slow->track == track->number && !slow->is_drawn) {
            slow->outer = open_slow_call(report, track);
            slow->timeline.bars.count = 0;
            track->tag = report->row_of[call->function] * OVERVIEW_SLOW_CALLS + i + 1;
            return;
        }
    }
}

/* Frees `text`. */
static const char *keep_text(struct overview *report, char *text)
{
    const char *kept = string_pool_add(&report->details, text, strlen(text));

    free(text);
    return kept;
}

static const char *keep_detail(struct overview *report, const struct call *call)
{
    return call_libcall(call) ? keep_text(report, libcall_text(call_libcall(call))) : NULL;
}

static const char *keep_values(struct overview *report, const struct track *track,
                               const struct call *call)
{
    struct value_list list;

    return call_values_list(&list, track->trace, call, SLED_USE_SHOWN)
               ? keep_text(report, value_list_pairs(&list))
               : NULL;
}

static void draw_call(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct overview *report = report_of(sink);
    struct overview_slow_call *slow = open_slow_call(report, track);
    struct timeline_bar bar = {.start = call->start,
                               .end = call->end,
                               .total = call->total,
                               .calls = 1,
                               .off = call_off(call),
                               .row = report->row_of[call->function],
                               .marks = call_marks(call)};

    if (track->tag != call->tag) {
        /* Else this was a call of no length, just before the one that is wanted. */
        slow->is_drawn = call->end >= slow->call.end;
        slow->detail = slow->is_drawn ? keep_detail(report, call) : NULL;
        slow->values = slow->is_drawn ? keep_values(report, track, call) : NULL;
        slow = slow->outer;
        track->tag = call->tag;
    }
    for (; slow; slow = slow->outer) {
        const uint32_t level = call->depth - slow->call.depth;

        if (level > TIMELINE_LEVELS) {
            /* A call just below the last level tells each of the outer ones in turn. */
            slow->timeline.is_cut = true;
            return;
        }
        if (call_libcall(call) && !bar.detail &&
            call->total > slow->call.total / LEAST_DETAILED_SHARE)
            bar.detail = keep_detail(report, call);
        bar.level = (uint8_t)level;
        bar.has_folded = level == TIMELINE_LEVELS && call->self < call->total;
        timeline_add(&slow->timeline, &bar);
    }
}

static uint32_t skip_path(struct call_sink *sink, const struct call_path *path)
{
    (void)sink, (void)path;
    return 0;
}

/* Taking annotations keeps the order of the earlier replay, and so the numbers of its tracks. */
static void skip_annotation(struct call_sink *sink, const struct annotation *annotation)
{
    (void)sink, (void)annotation;
}

void overview_gather(struct overview *report, struct traces *traces)
{
    const size_t functions = traces->functions.all.count;
    struct pass counting = {.sink = {.enter = count_entry,
                                     .leave = count_call,
                                     .annotate = count_span,
                                     .add_path = count_path,
                                     .add_durations = count_durations},
                            .report = report};
    struct pass drawing = {.sink = {.enter = draw_entry,
                                    .leave = draw_call,
                                    .annotate = skip_annotation,
                                    .add_path = skip_path},
                           .report = report};

    *report = (struct overview){.traces = traces,
                                .row_of = xalloc_zeroed(functions, sizeof *report->row_of)};
    *ARRAY_PUSH(&report->rows) = (struct overview_row){0};
    report->has_split = traces_can_split(traces);
    flame_init(&report->flame);
    call_graph_init(&counting.graph, &traces->functions);
    if (functions > OVERVIEW_MOST_FUNCTIONS) {
        choose_functions(report);
        traces_replay_again(traces, &counting.sink);
    } else {
        for (uint32_t i = 0; i < functions; i++)
            add_row(report, i);
        traces_replay(traces, &counting.sink);
    }
    for (size_t i = 0; i < report->rows.count; i++)
        tally_close_row(&report->rows.items[i].sums);
    finish_edges(&counting);
    finish_flames(report);
    choose_timelines(report);
    if (report->timed.count)
        traces_replay_again(traces, &drawing.sink);
}

void overview_free(struct overview *report)
{
    for (size_t i = 0; i < report->rows.count; i++) {
        histogram_free(&report->rows.items[i].sums.durations);
        for (size_t j = 0; j < OVERVIEW_SLOW_CALLS; j++)
            free(report->rows.items[i].slowest[j].timeline.bars.items);
    }
    string_pool_free(&report->details);
    flame_free(&report->flame);
    flame_free(&report->inverted);
    heavy_edges_free(&report->edges);
    free(report->rows.items);
    free(report->row_of);
    free(report->timed.items);
}
