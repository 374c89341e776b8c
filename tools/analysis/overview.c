/* Gathers what the page shows. What is worth keeping is known only at the end of a trace, so each
   replay chooses what the next one keeps: the functions, their slowest calls, and what those did.
 */
#include "analysis/overview.h"

#include "analysis/outliers_describe.h"
#include "analysis/request_survey.h"
#include "analysis/requests.h"
#include "replay/annotation.h"
#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

#define MOST_REQUEST_BYTES ((uint64_t)256 << 20)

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
    const bool has_row = report->row_of[call->function] != OVERVIEW_OTHER_FUNCTIONS;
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
    if (has_row)
        tally_add_call(&row->sums, call, call->recursive);
    outliers_add(&report->outliers, track, call, has_row);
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

static bool hides_idle_calls(const struct traces *traces)
{
    for (uint32_t i = 0; i < traces->functions.all.count; i++)
        if (traces->functions.all.items[i].idle && filter_hides(&traces->filter, i))
            return true;
    return false;
}

static void rank_call(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct overview *report = report_of(sink);

    outliers_add(&report->outliers, track, call,
                 report->row_of[call->function] != OVERVIEW_OTHER_FUNCTIONS &&
                     !filter_hides(&report->traces->filter, call->function));
}

/* The sums must not have hidden idle calls, but a call's rank depends on them. */
static void rank_with_idle_calls(struct overview *report)
{
    struct pass pass = {
        .sink = {.leave = rank_call, .add_path = call_sink_skip_path, .needs_idle_calls = true},
        .report = report};

    outliers_free(&report->outliers);
    outliers_init(&report->outliers, report->traces);
    traces_replay_again(report->traces, &pass.sink);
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

static void find_requests(struct overview *report)
{
    struct traces *traces = report->traces;
    const struct request_query query = {
        .again = true, .most_bytes = MOST_REQUEST_BYTES, .may_give_up = true};

    for (size_t i = 0; i < traces->count; i++)
        if (trace_is_profile(&traces->all[i]))
            return;
    if (!requests_may_be_in(traces))
        return;
    report->cuts_requests = traces->filter.under || traces->filter.depth != FILTER_ANY_DEPTH;
    if (!report->cuts_requests)
        requests_survey(&report->requests, &report->stories, traces, query, OVERVIEW_MOST_REQUESTS,
                        OVERVIEW_MOST_PIECES);
}

static void ask_for_holders_of_call(struct overview *report, const struct outlier *outlier)
{
    const struct slow_call *slow = &report->outliers.waits.calls.items[outlier->waits - 1];

    for (size_t i = 0; i < slow->ranked; i++)
        holder_lanes_ask(&report->holders, outlier, outlier->trace,
                         (struct period){outlier->call.start, outlier->call.end},
                         slow->parts.items[i].reasons);
}

static void ask_for_holders_of_request(struct overview *report, const struct request_story *story)
{
    const struct request *request = story->request;

    for (size_t i = 0; i < story->pieces.count; i++)
        for (size_t j = 0; j < story->pieces.items[i].parts.count; j++)
            holder_lanes_ask(&report->holders, story, request_trace(&report->requests, request),
                             (struct period){request->start, request->end},
                             story->pieces.items[i].parts.items[j].reasons);
}

/* Lanes may run out, so every function's slowest call asks before any function's second. */
static void draw_holders(struct overview *report)
{
    for (size_t i = 0; i < report->stories.all.count; i++)
        ask_for_holders_of_request(report, &report->stories.all.items[i]);
    for (size_t rank = 0; rank < OUTLIERS_OF_FUNCTION; rank++)
        for (size_t i = 0; i < report->outliers.chosen.count; i++)
            if (report->outliers.chosen.items[i]->slowest[rank].waits)
                ask_for_holders_of_call(report, &report->outliers.chosen.items[i]->slowest[rank]);
    holder_lanes_draw(&report->holders, report->traces);
}

/* The sums are those of `report`, which has no samples. Single calls have them, as in `slowest`. */
static void gather_details(struct overview *report)
{
    if (hides_idle_calls(report->traces))
        rank_with_idle_calls(report);
    outliers_choose(&report->outliers);
    traces_weave_samples(report->traces);
    outliers_describe(&report->outliers);
    find_requests(report);
    draw_holders(report);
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

    *report = (struct overview){.traces = traces,
                                .row_of = xalloc_zeroed(functions, sizeof *report->row_of),
                                .function_count = functions};
    call_copies_order_traces(traces);
    outliers_init(&report->outliers, traces);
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
    gather_details(report);
}

void overview_free(struct overview *report)
{
    for (size_t i = 0; i < report->rows.count; i++)
        histogram_free(&report->rows.items[i].sums.durations);
    holder_lanes_free(&report->holders);
    request_stories_free(&report->stories);
    requests_free(&report->requests);
    outliers_free(&report->outliers);
    flame_free(&report->flame);
    flame_free(&report->inverted);
    heavy_edges_free(&report->edges);
    free(report->rows.items);
    free(report->row_of);
}
