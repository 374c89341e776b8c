/* The rule of min_time, for the runtime as it saves a buffer and for readers of one that was never
   saved: an entry that is followed at once by its exit, too soon, goes with it. Stalls neither
   part the two nor count as time; they stay, and neighbours become one. */
#ifndef SLED_FORMAT_MIN_TIME_H
#define SLED_FORMAT_MIN_TIME_H

#include "format/event.h"

struct sled_kept {
    size_t count;
    size_t unsettled; /* how many of the last words are entries and stalls */
};

/* For the unsettled words before `end`: a stall's last word never looks like an entry. */
static inline bool sled_ends_in_stall(const uint64_t *end)
{
    return sled_event_kind(end[-1]) != SLED_EVENT_ENTRY;
}

static inline void sled_keep_stall(struct sled_kept *result, uint64_t *kept, const uint64_t *stall)
{
    uint64_t ticks = stall[1], count = stall[2];
    const uint64_t head = stall[0];

    if (result->unsettled && sled_ends_in_stall(kept + result->count)) {
        ticks += kept[result->count - 2];
        count += kept[result->count - 1];
    } else {
        result->count += SLED_STALL_WORDS;
        result->unsettled += SLED_STALL_WORDS;
    }
    kept[result->count - 3] = head;
    kept[result->count - 2] = ticks;
    kept[result->count - 1] = (uint32_t)count;
}

/* Drops the entry that `leaving` ends, if that is unsettled and too recent. */
static inline bool sled_drop_entry(struct sled_kept *result, uint64_t *kept, uint64_t leaving,
                                   uint64_t min_ticks)
{
    const uint64_t *const end = kept + result->count;
    const bool stalled = result->unsettled && sled_ends_in_stall(end);
    const size_t words = stalled ? 1 + SLED_STALL_WORDS : 1;

    if (result->unsettled < words || (uint32_t)leaving - (uint32_t)kept[result->count - words] >=
                                         min_ticks + (stalled ? end[-2] : 0))
        return false;
    result->count -= words;
    result->unsettled -= words;
    if (stalled)
        sled_keep_stall(result, kept, end - SLED_STALL_WORDS);
    return true;
}

/* `kept` may be `events`. It stops at the first empty slot. */
static inline struct sled_kept sled_drop_short_calls(const uint64_t *events, size_t count,
                                                     uint64_t min_ticks, uint64_t *kept)
{
    const uint64_t stall = sled_extended_event(SLED_EXTENDED_STALL, SLED_STALL_WORDS - 1, 0);
    struct sled_kept result = {0, 0};

    for (size_t at = 0; at < count && sled_event_kind(events[at]) != SLED_EVENT_NONE; at++) {
        const uint64_t event = events[at];
        const unsigned kind = sled_event_kind(event);

        if (sled_kind_ends_call(kind) && sled_drop_entry(&result, kept, event, min_ticks))
            continue;
        if (event >> 32 == stall >> 32 && count - at >= SLED_STALL_WORDS) {
            sled_keep_stall(&result, kept, events + at);
            at += SLED_STALL_WORDS - 1;
            continue;
        }
        result.unsettled = kind == SLED_EVENT_ENTRY ? result.unsettled + 1 : 0;
        kept[result.count++] = event;
        for (size_t left = sled_event_payload_words(event); left && at + 1 < count; left--)
            kept[result.count++] = events[++at];
    }
    return result;
}

#endif
