/* Turns the records of an XRay log into calls. */
#ifndef SLED_TOOLS_XRAY_REPLAY_H
#define SLED_TOOLS_XRAY_REPLAY_H

#include "replay/call_stack.h"

/* As replay_trace. */
void replay_xray_log(struct trace *trace, struct call_stack_context *context, uint64_t origin_ns);

#endif
