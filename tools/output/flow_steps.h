/* The ends of the arrows that join each request's pieces in a timeline. */
#ifndef SLED_TOOLS_FLOW_STEPS_H
#define SLED_TOOLS_FLOW_STEPS_H

#include "replay/traces.h"

struct flow_step {
    uint64_t time;
    uint64_t flow; /* from 1; one for each request */
    uint32_t track, function, depth;
    uint32_t name; /* the function of its request's kind */
    bool is_first, is_last;
};

struct flow_steps {
    ARRAY(struct flow_step) all; /* by track and time */
    struct keymap next;          /* from a track to its first that is left: an index, plus 1 */
    bool has_replayed;
};

/* Replays the traces, if they can have requests. `only_in_calls` leaves out the pieces that are in
 * no traced call. */
void flow_steps_find(struct flow_steps *steps, struct traces *traces, bool only_in_calls);

/* The export's own replay. */
void flow_steps_replay(const struct flow_steps *steps, struct traces *traces,
                       struct call_sink *sink);

/* Takes the track's next step if it is before `time`; or if it is at `time`, and begins with
   `entered`, which may be NULL. Otherwise returns NULL. */
const struct flow_step *flow_steps_take(struct flow_steps *steps, const struct track *track,
                                        uint64_t time, const struct call *entered);
void flow_steps_free(struct flow_steps *steps);

#endif
