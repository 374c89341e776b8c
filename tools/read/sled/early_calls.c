/* The events that are kept so far serve as the stack: an end that matches their last undoes it. */
#include "read/sled/early_calls.h"

#include <string.h>
#include <sys/param.h>

enum {
    ENDS = 1 << SLED_EVENT_EXIT | 1 << SLED_EVENT_TAIL | 1 << SLED_EVENT_LAPSE,
    PARTS_OF_CALLS = ENDS | 1 << SLED_EVENT_ENTRY | 1 << SLED_EVENT_JUMP,
};

static bool is_among(uint64_t event, unsigned kinds)
{
    return kinds >> sled_event_kind(event) & 1;
}

static bool is_of_call(uint64_t event, unsigned kind, uint64_t end)
{
    return event >> 32 == sled_event(kind, sled_event_value(end), 0) >> 32;
}

/* The low halves that are before `ticks` are those below this. */
static uint64_t low_limit(uint32_t epoch, uint64_t ticks)
{
    return ticks - MIN(ticks, (uint64_t)epoch << 32);
}

size_t early_calls_drop(struct loaded_chunk *chunk, uint64_t ticks)
{
    uint64_t *next = chunk->events, *const end = next + chunk->count, *kept = next;
    const uint64_t *fixed = kept + 1; /* what lies before this stays */
    uint64_t limit = low_limit(chunk->head.epoch, ticks);
    size_t calls = 0;

    while (end - next > 1 && sled_event_kind(*next) != SLED_EVENT_NONE) {
        const uint64_t event = *next;

        if (!is_among(event, PARTS_OF_CALLS)) {
            const size_t words = MIN(1 + sled_event_payload_words(event), (size_t)(end - next));

            if (sled_event_kind(event) == SLED_EVENT_EPOCH)
                limit = low_limit((uint32_t)event, ticks);
            memmove(kept, next, words * sizeof *next);
            fixed = kept += words;
            next += words;
            continue;
        }
        if ((uint32_t)event >= limit)
            break;
        next++;
        if (is_among(event, ENDS) && kept > fixed && is_among(*next, PARTS_OF_CALLS)) {
            uint64_t *entry = kept - 1 - is_of_call(kept[-1], SLED_EVENT_JUMP, event);

            if (entry >= fixed && is_of_call(*entry, SLED_EVENT_ENTRY, event)) {
                kept = entry;
                calls++;
                continue;
            }
        }
        *kept++ = event;
    }
    memmove(kept, next, (size_t)(end - next) * sizeof *next);
    chunk->count -= (size_t)(next - kept);
    return calls;
}
