/* The rule of min_time, for the runtime as it saves a buffer and for readers of one that was never
   saved: an entry that is followed at once by its exit, too soon, goes with it. Stalls neither
   part the two nor count as time; they stay, and neighbours become one. */
#ifndef SLED_COMMON_ABI_MIN_TIME_H
#define SLED_COMMON_ABI_MIN_TIME_H

#include "common/abi/event.h"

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

/* If the entry that `leaving` ends is unsettled and too recent: how far from the end it is. */
static inline size_t sled_short_entry_words(const struct sled_kept *result, const uint64_t *kept,
                                            uint64_t leaving, uint64_t min_ticks)
{
    const uint64_t *const end = kept + result->count;
    const bool stalled = result->unsettled && sled_ends_in_stall(end);
    const size_t words = stalled ? 1 + SLED_STALL_WORDS : 1;

    if (result->unsettled < words || (uint32_t)leaving - (uint32_t)kept[result->count - words] >=
                                         min_ticks + (stalled ? end[-2] : 0))
        return 0;
    return words;
}

static inline bool sled_drop_entry(struct sled_kept *result, uint64_t *kept, uint64_t leaving,
                                   uint64_t min_ticks)
{
    const uint64_t *const end = kept + result->count;
    const size_t words = sled_short_entry_words(result, kept, leaving, min_ticks);

    result->count -= words;
    result->unsettled -= words;
    if (words > 1)
        sled_keep_stall(result, kept, end - SLED_STALL_WORDS);
    return words != 0;
}

/* A JUMP matters only where it bounds an end that was not seen: if nothing follows it, or if a
   LAPSE does, of a call that stays. One may follow an OFF_CPU. */
static inline bool sled_jump_matters(const struct sled_kept *result, const uint64_t *kept,
                                     uint64_t next, uint64_t min_ticks)
{
    return sled_event_kind(next) == SLED_EVENT_NONE ||
           (sled_event_kind(next) == SLED_EVENT_EXTENDED &&
            sled_extended_type_of(next) == SLED_EXTENDED_OFF_CPU) ||
           (sled_event_kind(next) == SLED_EVENT_LAPSE &&
            !sled_short_entry_words(result, kept, next, min_ticks));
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
        if (kind == SLED_EVENT_JUMP &&
            !sled_jump_matters(&result, kept, at + 1 < count ? events[at + 1] : 0, min_ticks))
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
