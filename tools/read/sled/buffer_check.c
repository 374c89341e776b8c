/* Judges a buffer before it is played: a bad entry shows only at its exit, after its callees. */
#include "read/sled/buffer_check.h"

#include "common/abi/event.h"
#include "read/trace_file.h"
#include "util/xalloc.h"

#include <stdlib.h>
#include <sys/param.h>

/* In words: of a whole span, and of metadata before its values. */
#define LONGEST_FIXED_PAYLOAD 5

/* The same of an entry with its values. */
#define LONGEST_VALUES (2 + SLED_MOST_VALUES + 1 + SLED_MOST_TEXTS * SLED_MOST_TEXT_BYTES / 8)

/* Stalls, values and annotations leave the open calls as they were. */
static bool may_change_calls(uint64_t event)
{
    const enum sled_extended_type type = sled_extended_type_of(event);

    return sled_event_kind(event) == SLED_EVENT_EXTENDED && type != SLED_EXTENDED_VALUES &&
           type != SLED_EXTENDED_RESULTS &&
           (type < SLED_EXTENDED_STALL || type > SLED_EXTENDED_METADATA);
}

const uint64_t *buffer_find_end(const uint64_t *events, const uint64_t *end)
{
    uint32_t *open = xalloc_resize(NULL, (size_t)(end - events), sizeof *open);
    size_t depth = 0;
    bool nests = true;

    while (nests && events < end && sled_event_kind(*events) != SLED_EVENT_NONE) {
        const unsigned kind = sled_event_kind(*events);
        const uint32_t value = sled_event_value(*events);

        if (kind == SLED_EVENT_ENTRY)
            open[depth++] = value;
        else if (sled_kind_ends_call(kind))
            nests = depth == 0 || open[--depth] == value;
        else if (kind == SLED_EVENT_UNWIND || kind == SLED_EVENT_CLOSE)
            depth -= MIN(depth, value);
        else if (kind == SLED_EVENT_SWITCH || may_change_calls(*events))
            depth = 0;
        events += MIN(1 + sled_event_payload_words(*events), (size_t)(end - events));
    }
    free(open);
    return nests ? events : NULL;
}

/* A payload is written before its head, so a killed writer can leave one past the end. Returns the
   most words that the one at `payload` could have. */
static size_t longest_payload(const uint64_t *payload, const uint64_t *end)
{
    if (end - payload <= LONGEST_FIXED_PAYLOAD)
        return LONGEST_FIXED_PAYLOAD;

    const uint64_t label = payload[0], type = payload[2], count = payload[3];

    if (!label || label > SLED_EVENT_VALUE_MASK || type > SLED_VALUE_TEXT || count > UINT16_MAX)
        return LONGEST_FIXED_PAYLOAD;
    return LONGEST_FIXED_PAYLOAD + (type == SLED_VALUE_TEXT ? (count + 7) / 8 : count);
}

bool buffer_has_strays(const struct trace *trace, const uint64_t *empty, const uint64_t *end)
{
    if (empty == end)
        return false;

    /* Every payload but that of values begins with a small number. */
    const bool has_payload = end - empty > 1 && sled_event_kind(empty[1]) == SLED_EVENT_NONE;
    const size_t unfinished = MAX(has_payload ? longest_payload(empty + 1, end) : 1,
                                  trace_has_values(trace) ? LONGEST_VALUES : 0U);

    for (size_t i = 1 + unfinished; i < (size_t)(end - empty); i++)
        if (sled_event_kind(empty[i]) != SLED_EVENT_NONE)
            return true;
    return false;
}

void buffer_reread_events(const struct trace *trace, uint64_t offset, uint64_t *words, size_t size)
{
    const size_t heads = sizeof(struct sled_chunk) + sizeof(struct sled_events_head);
    uint64_t *events = words + heads / 8;
    const uint64_t *empty = trace->running ? buffer_find_end(events, words + size / 8) : NULL;

    if (empty)
        trace_read(trace, offset + heads, events, (size_t)(empty - events) * 8);
}
