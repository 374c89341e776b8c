/* A further look at one of a command's traces, with nothing cut down. */
#ifndef SLED_TOOLS_ONE_TRACE_H
#define SLED_TOOLS_ONE_TRACE_H

#include "replay/traces.h"

/* As traces_replay_again, and on the same clock. `trace` is one of `traces`. */
void one_trace_replay(struct traces *traces, const struct trace *trace, struct call_sink *sink);

#endif
