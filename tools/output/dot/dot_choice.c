/* A function's chief edge is taken before any other, so that the drawing hangs together. */
#include "output/dot/dot_choice.h"

#include <stdlib.h>

struct rank {
    bool is_chief;
    uint64_t weight;
    uint32_t index;
};

struct ranks {
    ARRAY(struct rank) all;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;

    if (a->is_chief != b->is_chief)
        return b->is_chief - a->is_chief;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->index > b->index) - (a->index < b->index);
}

static void sort(struct ranks *ranks)
{
    if (ranks->all.count)
        qsort(ranks->all.items, ranks->all.count, sizeof *ranks->all.items, heaviest_first);
}

/* Recursion does not lead to a function, so only its outermost calls weigh. */
static bool leads_more(const struct call_edge *a, const struct call_edge *b,
                       enum export_weight weight)
{
    const uint64_t first = weight_of(weight, a->row.calls, a->outermost, a->outermost_off);
    const uint64_t second = weight_of(weight, b->row.calls, b->outermost, b->outermost_off);

    return first != second ? first > second : a->outermost > b->outermost;
}

/* For each function, an index plus 1, or 0. With `callers`, only edges from those count. */
static uint32_t *find_chief_edges(const struct call_graph *graph, enum export_weight weight,
                                  const bool *callers)
{
    const struct call_edge *edges = graph->edges.items;
    uint32_t *chiefs = xalloc_zeroed(graph->functions->all.count, sizeof *chiefs);

    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const uint32_t caller = edges[i].row.caller;
        uint32_t *chief = &chiefs[edges[i].row.function];

        if (caller == edges[i].row.function || edge_is_recursive(&edges[i]) ||
            (callers && (caller == TALLY_NO_CALLER || !callers[caller])))
            continue;
        if (!*chief || leads_more(&edges[i], &edges[*chief - 1], weight))
            *chief = i + 1;
    }
    return chiefs;
}

/* By total alone, functions that only pass calls on would crowd out those that do the work. */
static uint64_t importance(const struct tally_row *row, enum export_weight weight)
{
    return total_weight(row, weight) + 3 * self_weight(row, weight);
}

static uint32_t chief_caller(const struct call_graph *graph, const uint32_t *chiefs,
                             uint32_t function)
{
    return chiefs[function] ? graph->edges.items[chiefs[function] - 1].row.caller : TALLY_NO_CALLER;
}

/* Takes a function and its chief callers, up to one that is drawn. With no room for them all it
   would seem to have no caller, so it is then taken only if it `is_needed`. Returns how many. */
static size_t take_way(struct dot_choice *choice, const struct call_graph *graph,
                       const uint32_t *chiefs, uint32_t function, size_t room, bool is_needed)
{
    uint32_t at = function;
    size_t count = 0;

    for (; count < room && at != TALLY_NO_CALLER && !choice->is_drawn[at]; count++) {
        choice->is_drawn[at] = true;
        at = chief_caller(graph, chiefs, at);
    }
    if (is_needed || at == TALLY_NO_CALLER || choice->is_drawn[at])
        return count;
    for (at = function; count; count--, at = chief_caller(graph, chiefs, at))
        choice->is_drawn[at] = false;
    return 0;
}

static void choose_functions(struct dot_choice *choice, const struct call_graph *graph,
                             enum export_weight weight, size_t most)
{
    uint32_t *chiefs = find_chief_edges(graph, weight, NULL);
    bool *is_in_graph = call_graph_members(graph);
    struct ranks ranks = {0};
    size_t count = 0;

    for (uint32_t i = 0; i < graph->functions->all.count; i++)
        if (is_in_graph[i])
            *ARRAY_PUSH(&ranks.all) = (struct rank){false, importance(&graph->nodes[i], weight), i};
    sort(&ranks);
    for (size_t i = 0; i < ranks.all.count && count < most; i++)
        count += take_way(choice, graph, chiefs, ranks.all.items[i].index, most - count,
                          count <= most / 2);
    for (size_t i = 0; i < ranks.all.count; i++)
        if (choice->is_drawn[ranks.all.items[i].index])
            *ARRAY_PUSH(&choice->functions) = ranks.all.items[i].index;
    choice->functions_left_out = ranks.all.count - count;
    free(ranks.all.items);
    free(is_in_graph);
    free(chiefs);
}

static void choose_edges(struct dot_choice *choice, const struct call_graph *graph,
                         enum export_weight weight, size_t most)
{
    uint32_t *chiefs = find_chief_edges(graph, weight, choice->is_drawn);
    struct ranks ranks = {0};

    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const struct tally_row *row = &graph->edges.items[i].row;

        if (row->caller != TALLY_NO_CALLER && choice->is_drawn[row->caller] &&
            choice->is_drawn[row->function])
            *ARRAY_PUSH(&ranks.all) =
                (struct rank){chiefs[row->function] == i + 1, total_weight(row, weight), i};
    }
    sort(&ranks);
    for (size_t i = 0; i < ranks.all.count && i < most; i++)
        *ARRAY_PUSH(&choice->edges) = ranks.all.items[i].index;
    choice->edges_left_out = ranks.all.count - choice->edges.count;
    free(ranks.all.items);
    free(chiefs);
}

struct dot_choice dot_choose(const struct call_graph *graph, enum export_weight weight, size_t most)
{
    struct dot_choice choice = {.is_drawn =
                                    xalloc_zeroed(graph->functions->all.count, sizeof(bool))};

    choose_functions(&choice, graph, weight, most);
    choose_edges(&choice, graph, weight, 2 * most);
    return choice;
}

void dot_choice_free(struct dot_choice *choice)
{
    free(choice->functions.items);
    free(choice->edges.items);
    free(choice->is_drawn);
}
