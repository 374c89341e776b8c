/* The slowest calls of some functions, and where each differs from a typical one. */
#ifndef SLED_TOOLS_SLOW_CALLS_H
#define SLED_TOOLS_SLOW_CALLS_H

#include "analysis/activity.h"
#include "analysis/histogram.h"
#include "analysis/path_tree.h"
#include "replay/call_values.h"
#include "replay/traces.h"

/* Times, by what the thread was doing. */
struct split_histograms {
    struct histogram running, waiting, preempted;
};

/* The calls at the end of one path, if they have values. */
struct valued_callee {
    uint32_t function;
    uint64_t calls, longest;
    struct value_list *values; /* of the longest, or NULL */
};

/* The time that one call spent at the end of one call path, callees apart. */
struct slow_part {
    uint32_t path;
    uint32_t marks;
    uint64_t calls, self;
    struct self_doubt doubt;
    uint64_t typical_calls, typical_self; /* medians over the whole calls */
    struct off_time off;                  /* a part of `self` */
    struct off_time excess_off;           /* how far each of those is above its own median */
    uint64_t excess_running;
    uint64_t weight;         /* what it is ranked by */
    struct reasons *reasons; /* NULL until slowest_explain finds any */
    struct valued_callee callee;
};

static inline uint64_t slow_part_excess(const struct slow_part *part)
{
    return part->self > part->typical_self ? part->self - part->typical_self : 0;
}

/* A chosen function starts each path. The histograms are over the whole calls that took it. */
struct slow_path {
    struct path_link link; /* its key is a function */
    struct histogram calls, self;
    struct histogram totals; /* only for a path of one function, as are its marks */
    uint32_t marks;
    /* These are only of traces with waits. */
    struct split_histograms *split_self;
    struct histogram preempted_totals; /* as `totals` */
};

/* How much of a call's delay was preemption. */
enum slow_preemption {
    PREEMPTED_LITTLE,
    PREEMPTED_PARTLY, /* a quarter or more */
    PREEMPTED_MOSTLY, /* half */
    PREEMPTED_ONLY,   /* nine tenths */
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
    uint32_t peer_marks; /* all of theirs */
    /* The first `ranked` are those above the typical. The biggest excess comes first, leaving aside
       preemption unless that is all there is. */
    ARRAY(struct slow_part) parts;
    size_t ranked;
    struct keymap sampled_paths; /* those that end in a call that was sampled */
    struct value_list *values;   /* or NULL */
    struct keymap valued_parts;  /* from a path to its index in `parts`, plus 1 */
    uint32_t fiber;
    uint32_t outer_calls; /* so many of its callers are outside it, even if of its function */
    uint64_t idle;        /* in calls that idle= named; it is in no part, and is not compared */

    /* The rest is only for a trace with waits. */
    bool has_waits;
    bool is_usual; /* a typical call takes nearly as long, so parts are ranked by all their time */
    struct off_time off, idle_off; /* parts of its total, and of `idle` */
    enum slow_preemption preemption;
};

static inline uint64_t slow_call_busy(const struct slow_call *slow)
{
    return slow->call.total - slow->idle;
}

struct slowest {
    ARRAY(struct slow_call) calls; /* those of unknown length, and then the slowest first */
    struct path_tree paths;
    struct activities activities; /* of the threads that they waited for */
    uint64_t spans; /* how many have the name of a chosen task; they are not among the calls */
};

static inline struct slow_path *slowest_path(const struct slowest *slowest, size_t index)
{
    return (struct slow_path *)slowest->paths.nodes + index;
}

#endif
