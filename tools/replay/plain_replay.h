/* Turns the plain events of read/reader.h into calls. */
#ifndef SLED_TOOLS_PLAIN_REPLAY_H
#define SLED_TOOLS_PLAIN_REPLAY_H

#include "replay/call_stack.h"

/* As replay_trace. */
void plain_replay(struct trace *trace, struct call_stack_context *context, uint64_t origin_ns);

#endif
