/* Which of a call graph's functions and edges a drawing has room for. */
#ifndef SLED_TOOLS_DOT_CHOICE_H
#define SLED_TOOLS_DOT_CHOICE_H

#include "analysis/call_graph.h"
#include "output/weights.h"

struct dot_choice {
    ARRAY(uint32_t) functions; /* the heaviest first */
    ARRAY(uint32_t) edges;     /* indexes in the graph's */
    bool *is_drawn;            /* by function */
    size_t functions_left_out, edges_left_out;
};

static inline uint64_t total_weight(const struct tally_row *row, enum export_weight weight)
{
    return weight_of(weight, row->calls, row->total, row->off);
}

static inline uint64_t self_weight(const struct tally_row *row, enum export_weight weight)
{
    return weight_of(weight, row->calls, row->self, row->self_off);
}

/* Whether all its time lies in other calls of its function. */
static inline bool edge_is_recursive(const struct call_edge *edge)
{
    return edge->row.total && !edge->outermost;
}

/* Takes the heaviest functions, each with the callers that chiefly lead to it, up to `most`; and
   twice as many of the edges between them. */
struct dot_choice dot_choose(const struct call_graph *graph, enum export_weight weight,
                             size_t most);
void dot_choice_free(struct dot_choice *choice);

#endif
