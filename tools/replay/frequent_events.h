/* A player's fast path. */
#ifndef SLED_TOOLS_FREQUENT_EVENTS_H
#define SLED_TOOLS_FREQUENT_EVENTS_H

#include "replay/call_stack.h"

/* Plays entries and exits that fit, and whose times rise from `ticks` within `line`. Both count in
   the low halves that events hold. Returns the first event that it did not play. */
const uint64_t *frequent_events_play(const struct trace *trace, struct call_stack *stack,
                                     const uint64_t *next, const uint64_t *end,
                                     struct timebase_line line, uint32_t ticks);

#endif
