/* Makes a batch of events into the body of a COMPACT chunk. */
#ifndef SLED_RECORDER_STORES_COMPACTION_H
#define SLED_RECORDER_STORES_COMPACTION_H

#include "common/abi/compact.h"

/* Groups that are written between two looks at the size. */
#define COMPACTION_STRIDE 64

/* The largest body that is worth having for `count` events, in words. */
static inline size_t compaction_limit(size_t count)
{
    return count - count / 4;
}

/* The words of space that compacting them takes. */
static inline size_t compaction_space(size_t count)
{
    return compaction_limit(count) +
           (sizeof(struct sled_compact_head) +
            (COMPACTION_STRIDE + 2) * SLED_GROUP_MOST * sizeof(uint16_t)) /
               sizeof(uint64_t) +
           1;
}

/* The `count` events follow `head`. Returns the size of `body` in bytes, or 0 if it is not worth
 * having. */
size_t compaction_write(uint64_t *body, const struct sled_events_head *head, size_t count);

#endif
