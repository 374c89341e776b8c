/* Adds the commonest events to a profile, as fast as they can be. */
#ifndef SLED_RECORDER_STORES_USUAL_EVENTS_H
#define SLED_RECORDER_STORES_USUAL_EVENTS_H

#include "recorder/stores/call_tree.h"

/* How far a batch has been added. */
struct batch_cursor {
    const uint64_t *event;
    const uint64_t *end;
    struct open_call *call;
    uint64_t epoch;
    uint64_t time;
};

/* Call before any thread adds events. */
void usual_events_prepare(void);

/* Takes entries on known paths, jumps, and the exits of short calls. It stops at anything else, and
   may stop before the last event. */
void usual_events_add(struct call_tree *tree, struct batch_cursor *at);

#endif
