/* What one thread did during some periods, summed by call path. */
#ifndef SLED_TOOLS_ACTIVITY_H
#define SLED_TOOLS_ACTIVITY_H

#include "analysis/path_tree.h"
#include "analysis/reasons.h"

/* The time at the end of one call path. */
struct activity_part {
    uint32_t path;
    uint32_t marks;
    uint64_t time, calls;
    struct off_time off;
    uint64_t callees;        /* the part of `time` that was taken over from longer paths */
    struct reasons *reasons; /* or NULL */

    /* Of its calls as a whole, in or out of the periods. */
    uint64_t whole_self;
    struct self_doubt doubt;
    uint64_t latest_call; /* a number, so that a call in several periods counts once */
};

#define ACTIVITY_KEPT_PERIODS 64

struct activity {
    const struct trace_thread *thread;
    const struct activity *waiter; /* the one that waited for it, or NULL */
    uint64_t time;                 /* of the periods */
    uint64_t unseen;               /* the part of that before the thread's events begin */
    uint64_t stalled;              /* the part for which the recorder held it up */
    ARRAY(struct period) periods;  /* the first few, if they are of a whole thread */
    size_t later_periods;
    /* Set by activity_condense: the parts in no recorded call, and under no path that is left. */
    uint64_t outside, scattered;
    ARRAY(struct activity_part) parts;
    struct keymap parts_by_path; /* to an index, plus 1 */
    struct keymap sampled_paths; /* those that end in a call that was sampled */
};

/* Owns activities, and their paths, which start at a thread's outermost call. */
struct activities {
    ARRAY(struct activity *) all;
    struct path_tree paths; /* each node is only a link, whose key is a function */
};

static inline const struct path_link *activities_path(const struct activities *activities,
                                                      uint32_t path)
{
    return (const struct path_link *)activities->paths.nodes + path;
}

void activities_init(struct activities *activities);
struct activity *activities_add(struct activities *activities, const struct trace_thread *thread,
                                const struct activity *waiter);
void activities_free(struct activities *activities);

/* Adds one if the path has none. It stays in place until the next is added. */
struct activity_part *activity_part_of(struct activity *activity, uint32_t path);

/* Gives every caller of its paths a part too, and puts each before those of its callees. */
void activity_put_callers_first(struct activity *activity, const struct activities *activities);
void activity_forget_parts(struct activity *activity);

/* Leaves only the paths that took much of the time, longest first. Each other path is added to its
   nearest caller that is left, and `parts_by_path` then leads there. */
void activity_condense(struct activity *activity, const struct activities *activities);

#endif
