/* Judges a buffer before it is played: a bad entry shows only at its exit, after its callees. */
#include "lib/buffer_check.h"

#include "format/event.h"
#include "lib/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* A payload is written before its head, so a killed writer can leave one past the end. */
#define LONGEST_PAYLOAD 3

const uint64_t *buffer_find_end(const uint64_t *events, const uint64_t *end)
{
    uint32_t *open = memory_resize(NULL, (size_t)(end - events), sizeof *open);
    size_t depth = 0;
    bool nests = true;

    while (nests && events < end && sled_event_kind(*events) != SLED_EVENT_NONE) {
        const unsigned kind = sled_event_kind(*events);
        const uint32_t value = sled_event_value(*events);

        if (kind == SLED_EVENT_ENTRY)
            open[depth++] = value;
        else if (kind == SLED_EVENT_EXIT || kind == SLED_EVENT_TAIL)
            nests = depth == 0 || open[--depth] == value;
        else if (kind == SLED_EVENT_UNWIND || kind == SLED_EVENT_CLOSE)
            depth -= MIN(depth, value);
        else if (kind == SLED_EVENT_SWITCH || kind == SLED_EVENT_EXTENDED)
            depth = 0;
        events += MIN(1 + sled_event_payload_words(*events), (size_t)(end - events));
    }
    free(open);
    return nests ? events : NULL;
}

bool buffer_has_strays(const uint64_t *empty, const uint64_t *end)
{
    for (size_t i = 1 + LONGEST_PAYLOAD; i < (size_t)(end - empty); i++)
        if (sled_event_kind(empty[i]) != SLED_EVENT_NONE)
            return true;
    return false;
}
