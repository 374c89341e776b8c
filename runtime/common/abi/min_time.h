/* The rule of min_time, for the runtime as it saves a buffer and for readers of one that was never
   saved: an entry that is followed at once by its exit, too soon, goes with it. Stalls neither
   part the two nor count as time; they stay, and neighbours become one. A call's VALUES and RESULTS
   do not part them either, and go with it. */
#ifndef SLED_COMMON_ABI_MIN_TIME_H
#define SLED_COMMON_ABI_MIN_TIME_H

#include "common/abi/event.h"

struct sled_kept {
    size_t count;
    size_t unsettled; /* how many of the last words are entries, their VALUES and stalls */
    /* Where the last VALUES that joined an entry begins and ends, or 0. A payload can look like
       anything, so meanwhile its head holds, in place of its time, where the one before begins. */
    size_t values, values_end;
};

static inline bool sled_event_is_extended(uint64_t event, enum sled_extended_type type)
{
    return event >> 48 == sled_extended_event(type, 0, 0) >> 48;
}

/* A stall's last word never looks like an entry. */
static inline bool sled_ends_in_stall(const struct sled_kept *result, const uint64_t *kept)
{
    return result->unsettled && result->count != result->values_end &&
           sled_event_kind(kept[result->count - 1]) != SLED_EVENT_ENTRY;
}

/* Steps back from the last such VALUES, and gives it the time of its entry again. */
static inline void sled_unlink_values(struct sled_kept *result, uint64_t *kept)
{
    uint64_t *const head = kept + result->values;

    result->values = (uint32_t)*head;
    result->values_end =
        result->values ? result->values + 1 + sled_event_payload_words(kept[result->values]) : 0;
    *head = *head >> 32 << 32 | (uint32_t)head[-1];
}

static inline void sled_keep_stall(struct sled_kept *result, uint64_t *kept, const uint64_t *stall)
{
    uint64_t ticks = stall[1], count = stall[2];
    const uint64_t head = stall[0];

    if (sled_ends_in_stall(result, kept)) {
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
    const bool stalled = sled_ends_in_stall(result, kept);
    const size_t end = result->count - (stalled ? SLED_STALL_WORDS : 0);

    if (result->count - end >= result->unsettled)
        return 0;

    const size_t entry = (end == result->values_end ? result->values : end) - 1;

    return (uint32_t)leaving - (uint32_t)kept[entry] < min_ticks + (stalled ? kept[end + 1] : 0)
               ? result->count - entry
               : 0;
}

static inline bool sled_drop_entry(struct sled_kept *result, uint64_t *kept, uint64_t leaving,
                                   uint64_t min_ticks)
{
    const uint64_t *const end = kept + result->count;
    const size_t words = sled_short_entry_words(result, kept, leaving, min_ticks);
    const bool stalled = words > 1 && sled_ends_in_stall(result, kept);

    result->count -= words;
    result->unsettled -= words;
    if (words > 1 && result->values > result->count)
        sled_unlink_values(result, kept);
    if (stalled)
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

/* Takes an extended event that has `left` words after its head. Returns how many of those it has
   taken too. */
static inline size_t sled_take_extended(struct sled_kept *result, uint64_t *kept,
                                        const uint64_t *event, size_t left, uint64_t min_ticks)
{
    const uint64_t head = *event;
    const size_t whole = sled_event_payload_words(head), words = whole < left ? whole : left;
    const size_t at = result->count;

    if (sled_event_is_extended(head, SLED_EXTENDED_STALL) && whole == SLED_STALL_WORDS - 1 &&
        words == whole) {
        sled_keep_stall(result, kept, event);
        return words;
    }
    if (sled_event_is_extended(head, SLED_EXTENDED_RESULTS) && words < left &&
        sled_kind_ends_call(sled_event_kind(event[1 + words])) &&
        sled_drop_entry(result, kept, event[1 + words], min_ticks))
        return 1 + words;

    const bool joins_entry = sled_event_is_extended(head, SLED_EXTENDED_VALUES) && words == whole &&
                             result->unsettled && at != result->values_end &&
                             !sled_ends_in_stall(result, kept);

    for (size_t i = 0; i <= words; i++)
        kept[result->count++] = event[i];
    result->unsettled = joins_entry ? result->unsettled + 1 + words : 0;
    if (joins_entry) {
        kept[at] = head >> 32 << 32 | result->values;
        result->values = at;
        result->values_end = result->count;
    }
    return words;
}

/* Drops the entries and exits from `at` on that are plainly short calls, as nearly all are, and
   keeps the entries between. Returns where the first other event is. */
static inline size_t sled_drop_plain_calls(struct sled_kept *result, uint64_t *kept,
                                           const uint64_t *events, size_t at, size_t count,
                                           uint64_t min_ticks)
{
    uint64_t *const first = kept + result->count, *end = first;

    for (; at < count; at++) {
        const uint64_t event = events[at];

        if (sled_event_kind(event) == SLED_EVENT_ENTRY)
            *end++ = event;
        else if (sled_event_kind(event) == SLED_EVENT_EXIT && end > first &&
                 (uint32_t)event - (uint32_t)end[-1] < min_ticks)
            end--;
        else
            break;
    }
    result->count += (size_t)(end - first);
    result->unsettled += (size_t)(end - first);
    return at;
}

/* `kept` may be `events`. It stops at the first empty slot. */
static inline struct sled_kept sled_drop_short_calls(const uint64_t *events, size_t count,
                                                     uint64_t min_ticks, uint64_t *kept)
{
    struct sled_kept result = {0};

    for (size_t at = 0;; at++) {
        at = sled_drop_plain_calls(&result, kept, events, at, count, min_ticks);
        if (at >= count || sled_event_kind(events[at]) == SLED_EVENT_NONE)
            break;

        const uint64_t event = events[at];
        const unsigned kind = sled_event_kind(event);

        if (sled_kind_ends_call(kind) && sled_drop_entry(&result, kept, event, min_ticks))
            continue;
        if (kind == SLED_EVENT_JUMP &&
            !sled_jump_matters(&result, kept, at + 1 < count ? events[at + 1] : 0, min_ticks))
            continue;
        if (kind == SLED_EVENT_EXTENDED) {
            at += sled_take_extended(&result, kept, events + at, count - at - 1, min_ticks);
            continue;
        }
        result.unsettled = 0;
        kept[result.count++] = event;
    }
    while (result.values)
        sled_unlink_values(&result, kept);
    return result;
}

#endif
