/* The rule of min_time, for the runtime as it saves a buffer and for readers of one that was never
   saved: an entry that is followed at once by its exit, too soon, goes with it. */
#ifndef SLED_FORMAT_MIN_TIME_H
#define SLED_FORMAT_MIN_TIME_H

#include "format/event.h"

struct sled_kept {
    size_t count;
    size_t last_entries; /* how many of the last words are entries */
};

/* `kept` may be `events`. It stops at the first empty slot. */
static inline struct sled_kept sled_drop_short_calls(const uint64_t *events, size_t count,
                                                     uint64_t min_ticks, uint64_t *kept)
{
    struct sled_kept result = {0, 0};

    for (size_t at = 0; at < count && sled_event_kind(events[at]) != SLED_EVENT_NONE; at++) {
        const uint64_t event = events[at];
        const unsigned kind = sled_event_kind(event);

        if ((kind == SLED_EVENT_EXIT || kind == SLED_EVENT_TAIL) && result.last_entries &&
            (uint32_t)event - (uint32_t)kept[result.count - 1] < min_ticks) {
            result.count--;
            result.last_entries--;
            continue;
        }
        result.last_entries = kind == SLED_EVENT_ENTRY ? result.last_entries + 1 : 0;
        kept[result.count++] = event;
        for (size_t left = sled_event_payload_words(event); left && at + 1 < count; left--)
            kept[result.count++] = events[++at];
    }
    return result;
}

#endif
