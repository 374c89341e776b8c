/* Turns the body of a COMPACT chunk back into events. */
#ifndef SLED_TOOLS_COMPACT_EVENTS_H
#define SLED_TOOLS_COMPACT_EVENTS_H

#include "common/abi/compact.h"

/* The words of space that the events of a body of `size` bytes take; 0 if it cannot be one. */
size_t compact_events_space(const uint64_t *body, size_t size);

/* Fills that space. Returns how many words the events have, or 0 if the body is malformed. */
size_t compact_events_read(uint64_t *events, const uint64_t *body, size_t size);

#endif
