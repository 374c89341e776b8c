/* A call's end does not name its caller, so each track has a stack of edges. The stacks share one
   pool of frames, since there can be very many fibers. */
#include "analysis/call_graph.h"

#include "replay/call_marks.h"

#include <stdlib.h>

#define PROFILE_TRACK 0

static uint32_t find_edge(struct call_graph *graph, uint32_t caller, uint32_t callee)
{
    const uint64_t key = keymap_pair(caller, callee);
    uint32_t number = keymap_get(&graph->edge_numbers, key);

    if (!number) {
        *ARRAY_PUSH(&graph->edges) =
            (struct call_edge){.row = {.function = callee, .caller = caller}};
        open_counts_add_row(&graph->open);
        keymap_put(&graph->edge_numbers, key, number = (uint32_t)graph->edges.count);
    }
    return number;
}

/* NULL if nothing is open on the track. */
static struct call_graph_frame *top_frame(struct call_graph *graph, uint32_t track)
{
    while (graph->tops.count <= track)
        *ARRAY_PUSH(&graph->tops) = 0;
    return graph->tops.items[track] ? &graph->frames.items[graph->tops.items[track] - 1] : NULL;
}

/* Returns whether the edge was open on the track already. */
static bool push(struct call_graph *graph, uint32_t track, uint32_t edge, uint32_t tag)
{
    if (!graph->spare_frame) {
        *ARRAY_PUSH(&graph->frames) = (struct call_graph_frame){0};
        graph->spare_frame = (uint32_t)graph->frames.count;
    }

    const uint32_t number = graph->spare_frame;
    struct call_graph_frame *frame = &graph->frames.items[number - 1];

    graph->spare_frame = frame->below;
    *frame = (struct call_graph_frame){edge, top_frame(graph, track) ? graph->tops.items[track] : 0,
                                       tag};
    graph->tops.items[track] = number;
    return edge && open_counts_step(&graph->open, edge, track, 1) > 1;
}

/* Returns whether the top frame's edge is still open on the track. */
static bool pop(struct call_graph *graph, uint32_t track)
{
    const uint32_t number = graph->tops.items[track];
    struct call_graph_frame *frame = &graph->frames.items[number - 1];

    graph->tops.items[track] = frame->below;
    frame->below = graph->spare_frame;
    graph->spare_frame = number;
    return frame->edge && open_counts_step(&graph->open, frame->edge, track, -1);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct call_graph *graph = (struct call_graph *)sink;

    push(graph, track->number,
         find_edge(graph, caller ? caller->function : TALLY_NO_CALLER, call->function), 0);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct call_graph *graph = (struct call_graph *)sink;
    struct call_edge *edge = &graph->edges.items[top_frame(graph, track->number)->edge - 1];

    tally_add_call(&edge->row, call, pop(graph, track->number));
    tally_add_call(&graph->nodes[call->function], call, call->recursive);
    if (!call->recursive) {
        edge->outermost += call->total;
        off_time_add(&edge->outermost_off, call_off(call));
    }
}

/* Paths come depth first. Returns the function of the path with that tag. */
static uint32_t return_to_path(struct call_graph *graph, uint32_t tag)
{
    for (const struct call_graph_frame *frame; (frame = top_frame(graph, PROFILE_TRACK));
         pop(graph, PROFILE_TRACK))
        if (frame->tag == tag)
            return frame->edge ? graph->edges.items[frame->edge - 1].row.function
                               : FUNCTION_OTHER_PATHS;
    return TALLY_NO_CALLER;
}

void call_graph_add_path(struct call_graph *graph, const struct call_path *path, uint32_t tag)
{
    const uint32_t caller = return_to_path(graph, path->caller);

    if (path->function == FUNCTION_OTHER_PATHS) {
        push(graph, PROFILE_TRACK, 0, tag);
        return;
    }

    const uint32_t number = find_edge(graph, caller, path->function);
    struct call_edge *edge = &graph->edges.items[number - 1];

    tally_add_path(&edge->row, path, push(graph, PROFILE_TRACK, number, tag));
    tally_add_path(&graph->nodes[path->function], path, path->recursive);
    if (!path->recursive) {
        edge->outermost += path->total;
        off_time_add(&edge->outermost_off, path->off);
    }
}

static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct call_graph *graph = (struct call_graph *)sink;

    call_graph_add_path(graph, path, ++graph->path_count);
    return graph->path_count;
}

void call_graph_init(struct call_graph *graph, const struct functions *functions)
{
    *graph = (struct call_graph){
        .sink = {.enter = enter, .leave = leave, .add_path = add_path},
        .functions = functions,
        .nodes = xalloc_zeroed(functions->all.count, sizeof *graph->nodes),
    };
    for (uint32_t i = 0; i < functions->all.count; i++)
        graph->nodes[i].function = i;
}

static int by_caller_and_callee(const void *left, const void *right)
{
    const struct tally_row *a = left, *b = right;
    const uint64_t first = keymap_pair(a->caller, a->function);
    const uint64_t second = keymap_pair(b->caller, b->function);

    return (first > second) - (first < second);
}

static bool settle(const struct call_graph *graph, struct tally_row *row)
{
    if (!tally_settle_row(row))
        return false;
    row->marks |= function_marks(graph->functions, row->function);
    return true;
}

void call_graph_finish(struct call_graph *graph)
{
    size_t count = 0;

    for (size_t i = 0; i < graph->functions->all.count; i++)
        settle(graph, &graph->nodes[i]);
    for (size_t i = 0; i < graph->edges.count; i++)
        if (settle(graph, &graph->edges.items[i].row))
            graph->edges.items[count++] = graph->edges.items[i];
    graph->edges.count = count;
    if (count)
        qsort(graph->edges.items, count, sizeof *graph->edges.items, by_caller_and_callee);
}

void call_graph_build(struct call_graph *graph, struct traces *traces)
{
    call_graph_init(graph, &traces->functions);
    traces_replay(traces, &graph->sink);
    call_graph_finish(graph);
}

void call_graph_free(struct call_graph *graph)
{
    for (size_t i = 0; i < graph->functions->all.count; i++)
        histogram_free(&graph->nodes[i].durations);
    for (size_t i = 0; i < graph->edges.count; i++)
        histogram_free(&graph->edges.items[i].row.durations);
    free(graph->nodes);
    free(graph->edges.items);
    keymap_free(&graph->edge_numbers);
    open_counts_free(&graph->open);
    free(graph->frames.items);
    free(graph->tops.items);
}

bool *call_graph_members(const struct call_graph *graph)
{
    bool *members = xalloc_zeroed(graph->functions->all.count, sizeof *members);

    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct tally_row *row = &graph->edges.items[i].row;

        members[row->function] = true;
        if (row->caller != TALLY_NO_CALLER)
            members[row->caller] = true;
    }
    return members;
}

struct call_edge call_graph_other_paths(const struct call_graph *graph)
{
    struct tally_row sum = {.function = FUNCTION_OTHER_PATHS, .caller = TALLY_NO_CALLER};

    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct tally_row *row = &graph->edges.items[i].row;

        if (row->caller == FUNCTION_OTHER_PATHS) {
            sum.total += row->self;
            off_time_add(&sum.off, row->self_off);
        }
    }
    return (struct call_edge){sum, sum.total, sum.off};
}
