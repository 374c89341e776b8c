/* Plays the events that say why a thread was held up. */
#ifndef SLED_TOOLS_WAIT_EVENTS_H
#define SLED_TOOLS_WAIT_EVENTS_H

#include "replay/call_stack.h"

static inline bool is_wait_event(enum sled_extended_type type)
{
    return type >= SLED_EXTENDED_OFF_CPU && type <= SLED_EXTENDED_SAMPLE;
}

/* Returns false, having done nothing, if the event is malformed. */
bool wait_events_play(struct call_stack *stack, uint64_t event, const uint64_t *payload,
                      uint64_t now);

#endif
