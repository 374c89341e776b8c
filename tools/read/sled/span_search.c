/* A label does not say what it is used for, so the events must. */
#include "read/sled/span_search.h"

#include "common/abi/event.h"
#include "read/sled/chunk_load.h"
#include "read/trace_file.h"
#include "util/progress.h"

/* Payloads are not told from events: at worst, a replay finds nothing. */
static bool has_overlapped(const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (sled_event_kind(words[i]) != SLED_EVENT_EXTENDED)
            continue;

        const enum sled_extended_type type = sled_extended_type_of(words[i]);

        if (type == SLED_EXTENDED_KEYED_TASK ||
            (type >= SLED_EXTENDED_SPAN_BEGIN && type <= SLED_EXTENDED_SPAN && i + 2 < count &&
             words[i + 2] == SLED_SPAN_TASK))
            return true;
    }
    return false;
}

bool trace_may_have_overlapped(struct trace *trace)
{
    struct chunk_buffer buffer = {0};
    bool may = trace->running || trace->slow_span.label;

    if (!trace->labels.count)
        return false;
    trace_wake(trace);
    for (size_t i = 0; i < trace->chunks.count && !may; i++) {
        struct loaded_chunk loaded;

        progress_add(trace->chunks.items[i].size);
        may = !chunk_load(trace, &trace->chunks.items[i], &buffer, &loaded) ||
              has_overlapped(loaded.events, loaded.count);
    }
    chunk_buffer_free(&buffer);
    return may;
}
