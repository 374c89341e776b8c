/* Fills in activities, all those of one trace in one replay. */
#ifndef SLED_TOOLS_ACTIVITY_WATCH_H
#define SLED_TOOLS_ACTIVITY_WATCH_H

#include "analysis/activity.h"

/* Zero all but the first field to begin. */
struct activity_watch {
    struct activities *activities;
    struct period_index periods; /* their items are activities */
    struct lock_waits waits;     /* those that the replay found in them; the tag is the path */
};

/* A period of whatever the activity's thread ran. */
void activity_watch_thread(struct activity_watch *watch, struct activity *activity,
                           struct period period);

/* A period of one stack: a fiber on any thread, or with 0, the thread's own. */
void activity_watch_stack(struct activity_watch *watch, struct activity *activity, uint32_t fiber,
                          struct period period);

/* Call once, after the last period is added. */
void activity_watch_replay(struct activity_watch *watch, struct traces *traces,
                           const struct trace *trace);

/* After that: visits the activities that `period` of a wait belongs to. */
void activity_watch_visit(const struct activity_watch *watch, const struct lock_wait *wait,
                          struct period period, period_visitor *visit, void *context);
void activity_watch_free(struct activity_watch *watch);

#endif
