/* The heaviest edges of a call graph, between the rows of an overview. Each is exact. */
#ifndef SLED_TOOLS_HEAVY_EDGES_H
#define SLED_TOOLS_HEAVY_EDGES_H

#include "analysis/call_graph.h"

#define HEAVY_EDGES_MOST 8000

struct heavy_edge {
    uint32_t caller, callee; /* rows; the caller may be TALLY_NO_CALLER */
    uint64_t calls, total;
    uint32_t marks;
};

struct edges_left_out {
    uint32_t callers, callees;
};

struct heavy_edges {
    ARRAY(struct heavy_edge) kept;   /* the heaviest first */
    struct edges_left_out *left_out; /* for each row */
};

/* The graph must be finished. A function whose row is 0 has none, and its edges are left out. */
void heavy_edges_choose(struct heavy_edges *edges, const struct call_graph *graph,
                        const uint32_t *row_of, size_t row_count);
void heavy_edges_free(struct heavy_edges *edges);

#endif
