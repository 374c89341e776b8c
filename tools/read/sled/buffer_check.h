/* Judges a thread's last buffer, which has no checksum, by whether its events make sense. */
#ifndef SLED_TOOLS_BUFFER_CHECK_H
#define SLED_TOOLS_BUFFER_CHECK_H

#include "read/model.h"

/* The first empty slot, or `end`. NULL if a call that begins among the events ends as another. */
const uint64_t *buffer_find_end(const uint64_t *events, const uint64_t *end);

/* Whether events lie beyond the empty slot, where no writer would have left them. */
bool buffer_has_strays(const struct trace *trace, const uint64_t *empty, const uint64_t *end);

/* For `words`, the `size` bytes of a buffer that were just read at `offset`. One read may take them
   in any order, and so have an event's head but not the payload that was written before it. */
void buffer_reread_events(const struct trace *trace, uint64_t offset, uint64_t *words, size_t size);

#endif
