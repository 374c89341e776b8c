/* What the samples of some traces say of each traced call: through which functions it was called,
   and in which its own time was spent. */
#ifndef SLED_TOOLS_SAMPLE_PLAN_H
#define SLED_TOOLS_SAMPLE_PLAN_H

#include "read/sample_names.h"
#include "replay/sighting.h"

/* Functions in the plan's `functions`, outermost first. It begins with FUNCTION_UNKNOWN if the
   sample did not reach a traced call. */
struct sampled_path {
    uint32_t first, count;
};

/* The call's own time between these two was spent in the path, which may be empty. */
struct sampled_piece {
    uint64_t from, to;
    struct sampled_path path;
    bool is_blocked;
    bool is_waking; /* it has no length, and tells where the WAKE that follows was made */
};

struct planned_call {
    bool has_bridge;
    struct sampled_path bridge; /* from its caller to it */
    uint64_t over_at;           /* if it had jumped and was seen to be over; or UINT64_MAX */
    ARRAY(struct sampled_piece) pieces; /* in order, and apart */
};

/* Begins as zeros. */
struct sample_plan {
    ARRAY(uint32_t) functions;
    ARRAY(struct planned_call) calls;
    struct keymap calls_by_key; /* from a sighting_key to an index, plus 1 */
    /* A bit for each of their starts, which spares most other calls the search. */
    uint8_t starts[1 << 17];
};

void sample_plan_add(struct sample_plan *plan, struct sightings *sightings,
                     struct sample_names *names, const struct functions *functions);
void sample_plan_free(struct sample_plan *plan);

/* NULL if there was no sample in it. */
const struct planned_call *sample_plan_find(const struct sample_plan *plan,
                                            const struct track *track, const struct call *call);

#endif
