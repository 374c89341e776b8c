/* An overview of traces, which the HTML export shows: the heaviest functions, a flame graph, and
   the slowest calls and requests. Each part has a fixed limit, so that the page has one. */
#ifndef SLED_TOOLS_OVERVIEW_H
#define SLED_TOOLS_OVERVIEW_H

#include "analysis/flame.h"
#include "analysis/heavy_edges.h"
#include "analysis/holder_lanes.h"
#include "analysis/outliers.h"
#include "analysis/request_explain.h"
#include "analysis/tally.h"

enum {
    OVERVIEW_MOST_FUNCTIONS = 2000,
    OVERVIEW_MOST_PATHS = 15000,
    OVERVIEW_MOST_SPLIT_PATHS = 10000, /* each has more figures */
    OVERVIEW_MOST_REQUESTS = 20,
    OVERVIEW_MOST_PIECES = 40, /* of each */
};

/* The row that stands for every function that has none. */
#define OVERVIEW_OTHER_FUNCTIONS 0

struct overview_row {
    struct tally_row sums;
};

struct overview {
    struct traces *traces;
    ARRAY(struct overview_row) rows;
    uint32_t *row_of;      /* for each function, but for those that only samples show */
    size_t function_count; /* of those */
    size_t functions_left_out;
    struct flame flame, inverted;
    struct heavy_edges edges;
    bool has_split;

    struct outliers outliers;
    struct requests requests;
    struct request_stories stories;
    bool cuts_requests; /* there may be some, but the filter would cut pieces out of them */
    struct holder_lanes holders; /* their owners are outliers and stories */
};

static inline uint32_t overview_row_of(const struct overview *report, uint32_t function)
{
    return function < report->function_count ? report->row_of[function] : OVERVIEW_OTHER_FUNCTIONS;
}

/* Replays the traces two or three times, and more if they have waits or requests. */
void overview_gather(struct overview *report, struct traces *traces);
void overview_free(struct overview *report);

#endif
