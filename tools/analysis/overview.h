/* An overview of traces, which the HTML export shows: the heaviest functions, a flame graph, and
   timelines of the slowest calls. Each part has a fixed limit, so that the page has one. */
#ifndef SLED_TOOLS_OVERVIEW_H
#define SLED_TOOLS_OVERVIEW_H

#include "analysis/flame.h"
#include "analysis/heavy_edges.h"
#include "analysis/tally.h"
#include "analysis/timeline.h"

enum {
    OVERVIEW_MOST_FUNCTIONS = 2000,
    OVERVIEW_MOST_PATHS = 15000,
    OVERVIEW_MOST_SPLIT_PATHS = 10000,   /* each has more figures */
    OVERVIEW_MOST_TIMED_FUNCTIONS = 300, /* those whose slowest calls get timelines */
    OVERVIEW_SLOW_CALLS = 5,             /* of each */
};

/* The row that stands for every function that has none. */
#define OVERVIEW_OTHER_FUNCTIONS 0

struct overview_slow_call {
    struct call call;
    const struct trace *trace;
    const struct trace_thread *thread;
    uint32_t track;
    const char *detail; /* as in a bar */
    const char *values; /* as they are spelt in pairs, or NULL */
    struct timeline timeline;
    struct overview_slow_call *outer; /* while it is drawn: the next that is open on its track */
    bool is_drawn;
};

struct overview_row {
    struct tally_row sums;
    struct overview_slow_call slowest[OVERVIEW_SLOW_CALLS]; /* the slowest first */
    uint32_t slow_count;
};

struct overview {
    struct traces *traces;
    ARRAY(struct overview_row) rows;
    uint32_t *row_of; /* for each function */
    size_t functions_left_out;
    struct flame flame, inverted;
    struct heavy_edges edges;
    ARRAY(uint32_t) timed; /* the rows that have timelines, by their slowest calls */
    size_t timed_left_out;
    bool has_split;
    struct string_pool details;
};

/* Replays the traces two or three times. */
void overview_gather(struct overview *report, struct traces *traces);
void overview_free(struct overview *report);

#endif
