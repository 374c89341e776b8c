/* The few slowest calls of each of many functions. Each function's are those that slowest.h would
   find if it alone were chosen; but all share one replay, and so no path has a typical time. */
#ifndef SLED_TOOLS_OUTLIERS_H
#define SLED_TOOLS_OUTLIERS_H

#include "analysis/call_copies.h"
#include "analysis/slow_calls.h"
#include "analysis/timeline.h"

enum {
    OUTLIERS_MOST_FUNCTIONS = 300,
    OUTLIERS_OF_FUNCTION = 5,
    OUTLIER_MOST_CALLERS = 12,
};

struct outlier {
    struct call call;
    const struct trace *trace;
    const struct trace_thread *thread;
    uint32_t fiber;
    bool is_whole;
    uint64_t idle; /* as in struct slow_call */

    /* The rest is for outliers_describe to set. */
    bool is_described;
    const char *detail;                     /* as in a bar */
    const char *values;                     /* as they follow a function's name, or NULL */
    uint32_t callers[OUTLIER_MOST_CALLERS]; /* functions, the nearest first */
    uint32_t depth;                         /* how many callers it has */
    struct timeline timeline;
    /* Its self times, heaviest first. Each `path` is a function. */
    ARRAY(struct slow_part) parts;
    struct slow_part rest; /* the sum of those of `rest_count` lighter functions */
    size_t rest_count;
    uint32_t waits; /* an index in the calls of `waits` below, plus 1; 0 if it hardly waited */
};

struct outlier_set {
    struct outlier slowest[OUTLIERS_OF_FUNCTION]; /* the slowest first */
    uint32_t count;
    struct histogram peers; /* the whole outermost calls, less their idle time */
    uint32_t peer_marks;
    struct seen_calls seen;
    bool is_trigger; /* a call of the function set a snapshot off */
};

struct idle_sums {
    ARRAY(uint64_t) by_depth; /* in the ended callees of each open call */
};

struct outliers {
    struct traces *traces;
    struct outlier_set **sets; /* for each function that there was at first; NULL if it has none */
    size_t set_count;
    ARRAY(struct idle_sums) idle; /* by the number of a track */

    ARRAY(struct outlier_set *) chosen; /* triggers first, and then by their slowest calls */
    size_t left_out;                    /* functions that were not chosen */

    struct slowest waits; /* the paths on which calls waited most, with the reasons */
    struct string_pool texts;
};

void outliers_init(struct outliers *outliers, struct traces *traces);
/* Give it every call of one replay as it is left. Only those that `may_rank` can be outliers. */
void outliers_add(struct outliers *outliers, const struct track *track, const struct call *call,
                  bool may_rank);
/* After that replay. */
void outliers_choose(struct outliers *outliers);
void outliers_free(struct outliers *outliers);

#endif
