/* The calls of the threads that something waited for, to be drawn beside it on one time axis. */
#ifndef SLED_TOOLS_HOLDER_LANES_H
#define SLED_TOOLS_HOLDER_LANES_H

#include "analysis/activity.h"
#include "analysis/timeline.h"

enum {
    HOLDER_LANES_OF_OWNER = 6,
    HOLDER_LANES_IN_ALL = 500,
};

struct holder_lane {
    const struct cause *cause; /* it has an activity */
    struct period window;      /* its bars are cut to this */
    struct timeline timeline;
    bool has_fibers; /* its thread ran several stacks, so the timeline is not to be shown */
};

/* The lanes of one slow call or request. */
struct holder_group {
    const struct trace *trace;
    struct period window;
    struct holder_lane *lanes[HOLDER_LANES_OF_OWNER];
    size_t count, left_out;
};

/* A zeroed one is empty. */
struct holder_lanes {
    ARRAY(struct holder_group) groups;
    struct keymap groups_by_owner; /* to an index, plus 1 */
    size_t count;
    struct string_pool details;
};

/* Asks for a lane for each thread that the reasons lead to, in the order of their text. `owner` is
   any address, and each call with it must give the same window. `reasons` may be NULL. */
void holder_lanes_ask(struct holder_lanes *lanes, const void *owner, const struct trace *trace,
                      struct period window, const struct reasons *reasons);

/* Replays each trace that has lanes once, with nothing cut down. */
void holder_lanes_draw(struct holder_lanes *lanes, struct traces *traces);

/* An empty group if it has none. */
struct holder_group holder_lanes_of(const struct holder_lanes *lanes, const void *owner);
void holder_lanes_free(struct holder_lanes *lanes);

#endif
