/* Wraps a chunk in a PACKED one, and takes it out again. */
#ifndef SLED_TOOLS_PACKED_CHUNK_H
#define SLED_TOOLS_PACKED_CHUNK_H

#include "common/abi/packed.h"

static inline bool chunk_kind_has_events(uint16_t kind)
{
    return kind == SLED_CHUNK_EVENTS || kind == SLED_CHUNK_BUFFER || kind == SLED_CHUNK_SLOT;
}

/* Whether a PACKED chunk of `chunk_size` bytes in all can have this head. */
bool packed_head_is_valid(const struct sled_packed_head *head, size_t chunk_size);

/* Returns the body of a PACKED chunk, to be freed, and sets its `size`. `contents` are the events
   that follow `head.events`, or for other kinds, the body. It fills in the head's other two fields.
 */
uint64_t *packed_chunk_wrap(struct sled_packed_head head, const uint64_t *contents, size_t *size);

/* `body` begins with a valid head, whose size `contents` has. False if the frame is malformed. */
bool packed_chunk_unwrap(const uint64_t *body, uint64_t *contents);

#endif
