/* Reads the call paths of a profile. */
#ifndef SLED_TOOLS_PROFILE_REPLAY_H
#define SLED_TOOLS_PROFILE_REPLAY_H

#include "replay/calls.h"
#include "replay/filter.h"

/* Hands the paths and their durations to the sink. Adds to the trace's notices and counts. */
void profile_replay(struct trace *trace, const struct filter *filter, struct call_sink *sink);

#endif
