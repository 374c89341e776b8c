/* Turns the events of one trace into calls. */
#ifndef SLED_TOOLS_REPLAY_H
#define SLED_TOOLS_REPLAY_H

#include "replay/call_stack.h"

/* Hands every call to the context's sink, with times counted from `origin_ns`. Adds to the trace's
   notices and counts, so do it once. */
void replay_trace(struct trace *trace, struct call_stack_context *context, uint64_t origin_ns);

#endif
