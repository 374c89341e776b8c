/* The slowest calls of some functions, and where each differs from a typical one. */
#ifndef SLED_TOOLS_SLOWEST_H
#define SLED_TOOLS_SLOWEST_H

#include "analysis/histogram.h"
#include "analysis/path_tree.h"
#include "replay/traces.h"

/* The time that one call spent at the end of one call path, callees apart. */
struct slow_part {
    uint32_t path;
    uint32_t marks;
    uint64_t calls, self;
    struct self_doubt doubt;
    uint64_t typical_calls, typical_self; /* medians over the whole calls */
};

/* A chosen function starts each path. The histograms are over the whole calls that took it. */
struct slow_path {
    struct path_link link; /* its key is a function */
    struct histogram calls, self;
    struct histogram totals; /* only for a path of one function, as are its marks */
    uint32_t marks;
};

struct slow_call {
    struct call call; /* its total is that of all its pieces */
    const struct trace *trace;
    const struct trace_thread *thread;
    uint32_t marks;
    bool is_whole;   /* the trace has its start, and shows that it ended */
    bool is_alone;   /* there is no other whole call to compare it with, so nothing is typical */
    uint64_t peers;  /* the whole calls of its function, itself included */
    uint64_t median; /* of their totals */
    uint32_t peer_marks;           /* all of theirs */
    ARRAY(struct slow_part) parts; /* those above the typical, the biggest excess first */
};

struct slowest {
    ARRAY(struct slow_call) calls; /* those of unknown length, and then the slowest first */
    struct path_tree paths;
};

static inline struct slow_path *slowest_path(const struct slowest *slowest, size_t index)
{
    return (struct slow_path *)slowest->paths.nodes + index;
}

/* Replays the traces. `chosen` has an item for each function. A chosen call inside another is a
   part of that one. */
void slowest_find(struct slowest *slowest, struct traces *traces, const bool *chosen, size_t most);
void slowest_free(struct slowest *slowest);

#endif
