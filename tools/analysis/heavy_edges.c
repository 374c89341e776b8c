/* Ranks the edges by their totals, and counts what each row loses. */
#include "analysis/heavy_edges.h"

#include <stdlib.h>

static int heaviest_first(const void *left, const void *right, void *all)
{
    const struct call_edge *edges = all;
    const uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const uint64_t a = edges[i].row.total, b = edges[j].row.total;

    return a != b ? (a < b) - (a > b) : (i > j) - (i < j);
}

void heavy_edges_choose(struct heavy_edges *edges, const struct call_graph *graph,
                        const uint32_t *row_of, size_t row_count)
{
    const size_t count = graph->edges.count;
    uint32_t *order = xalloc_zeroed(count, sizeof *order);

    *edges = (struct heavy_edges){.left_out = xalloc_zeroed(row_count, sizeof *edges->left_out)};
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, heaviest_first, graph->edges.items);
    for (size_t i = 0; i < count; i++) {
        const struct tally_row *sums = &graph->edges.items[order[i]].row;
        const bool has_caller = sums->caller != TALLY_NO_CALLER;
        const struct heavy_edge edge = {has_caller ? row_of[sums->caller] : TALLY_NO_CALLER,
                                        row_of[sums->function], sums->calls, sums->total,
                                        sums->marks};

        if (edge.caller && edge.callee && edges->kept.count < HEAVY_EDGES_MOST) {
            *ARRAY_PUSH(&edges->kept) = edge;
            continue;
        }
        edges->left_out[edge.callee].callers++;
        if (has_caller)
            edges->left_out[edge.caller].callees++;
    }
    free(order);
}

void heavy_edges_free(struct heavy_edges *edges)
{
    free(edges->kept.items);
    free(edges->left_out);
}
