/* Matches the frames of a sample with the traced calls that were open at it. */
#ifndef SLED_TOOLS_ALIGNMENT_H
#define SLED_TOOLS_ALIGNMENT_H

#include "read/sample_names.h"
#include "replay/sighting.h"

/* The frames from `first` to `end`. */
struct frame_run {
    size_t first, end;
};

struct aligned_call {
    const struct sighted_call *call;
    /* The rest are results. */
    size_t frame;    /* the one that it is, plus 1; or 0, as for a task or after a tail call */
    bool has_bridge; /* the sample reaches its caller */
    struct frame_run bridge; /* what lies between that and it */
};

/* Both lists are outermost first. Returns the frames within the innermost call. */
struct frame_run align(struct aligned_call *calls, size_t count, const named_frames *frames,
                       bool is_whole, const struct functions *functions);

#endif
