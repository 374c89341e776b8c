/* Who calls whom: every function's figures, and those of its calls by each caller. They are what
   `report` and `report --callers` give. Spans are no calls, and are left out. */
#ifndef SLED_TOOLS_CALL_GRAPH_H
#define SLED_TOOLS_CALL_GRAPH_H

#include "analysis/open_counts.h"
#include "analysis/tally.h"

struct call_edge {
    /* Its `function` is the callee. Its `caller` may be TALLY_NO_CALLER, or FUNCTION_OTHER_PATHS,
       which has no figures of its own. Its total leaves out calls inside another of this edge. */
    struct tally_row row;
    /* The part of that total which lies in no other call of the callee. Over a function's callers,
       these add up to its total, as the totals do only without recursion. */
    uint64_t outermost;
    struct off_time outermost_off;
};

/* An open call or path. */
struct call_graph_frame {
    uint32_t edge;  /* from 1; 0 for [other paths] */
    uint32_t below; /* the frame of its caller, or the next spare one; from 1 */
    uint32_t tag;   /* of a path */
};

struct call_graph {
    /* It uses no tag of a call or a track, so another sink may hand on its `enter`, `leave` and
       `add_path` to these. It needs both of the first two for every call, so that sink can have no
       `pass_leaf`. Its add_path returns 1, 2, 3... and wants those back in `caller`; a sink with
       tags of its own uses call_graph_add_path. */
    struct call_sink sink;
    const struct functions *functions;
    struct tally_row *nodes;       /* by function; all zeros but `function` if it did not run */
    ARRAY(struct call_edge) edges; /* after call_graph_finish: by caller, and then by callee */

    /* The rest is its own. */
    struct keymap edge_numbers;
    struct open_counts open;
    ARRAY(struct call_graph_frame) frames;
    ARRAY(uint32_t) tops; /* by track; the paths of profiles are track 0 */
    uint32_t spare_frame, path_count;
};

/* The functions must be complete. */
void call_graph_init(struct call_graph *graph, const struct functions *functions);

/* `tag` is what the sink returns for this path, and so what its callees have as `caller`. It is not
   0, and differs from the tags of the path's callers. */
void call_graph_add_path(struct call_graph *graph, const struct call_path *path, uint32_t tag);

/* After the last call: settles the marks, drops empty edges, and sorts the rest. */
void call_graph_finish(struct call_graph *graph);

/* All of that, with a replay of its own. */
void call_graph_build(struct call_graph *graph, struct traces *traces);

void call_graph_free(struct call_graph *graph);

/* For each function, whether it is at either end of an edge. The caller frees it. */
bool *call_graph_members(const struct call_graph *graph);

/* An edge from the top to [other paths]. Its callees call one another, so it has their self time.
 */
struct call_edge call_graph_other_paths(const struct call_graph *graph);

#endif
