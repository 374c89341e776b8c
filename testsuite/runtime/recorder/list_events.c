/* Lists the events of a one-thread trace, as `KIND VALUE`, without what depends on time. */
#include "../../support/include/compact_reference.h"
#include "common/abi/trace.h"

#include <inttypes.h>
#include <stdio.h>

static void list_words(const char *name, const uint64_t *event)
{
    fputs(name, stdout);
    for (size_t i = 1; i <= sled_event_payload_words(*event); i++)
        printf(" %" PRId64, (int64_t)event[i]);
    putchar('\n');
}

static void list(const uint64_t *event, const uint64_t *end)
{
    static const char *const kinds[16] = {"none",   "entry", "exit", "tail",     "unwind", "close",
                                          "switch", "epoch", "task", "task_end", "lapse",  "jump"};

    for (; event < end; event += 1 + sled_event_payload_words(*event)) {
        const unsigned kind = sled_event_kind(*event);
        const enum sled_extended_type type = sled_extended_type_of(*event);

        if (kind != SLED_EVENT_EXTENDED && kind != SLED_EVENT_EPOCH)
            printf("%s %u\n", kinds[kind], sled_event_value(*event));
        else if (kind == SLED_EVENT_EXTENDED && type == SLED_EXTENDED_OFF_CPU)
            printf("off_cpu %s\n", event[1] ? "waited" : "preempted");
        else if (kind == SLED_EVENT_EXTENDED &&
                 (type == SLED_EXTENDED_VALUES || type == SLED_EXTENDED_RESULTS))
            list_words(type == SLED_EXTENDED_VALUES ? "values" : "results", event);
        else if (kind == SLED_EVENT_EXTENDED && type != SLED_EXTENDED_STALL)
            printf("%s %" PRId64 "\n",
                   type == SLED_EXTENDED_ARGUMENT   ? "argument"
                   : type == SLED_EXTENDED_MARKER   ? "marker"
                   : type == SLED_EXTENDED_METADATA ? "metadata"
                                                    : "other",
                   (int64_t)event[sled_event_payload_words(*event)]);
    }
}

int main(void)
{
    static uint64_t body[SLED_CHUNK_MAX_SIZE / sizeof(uint64_t)], events[SLED_COUNT(body)];
    struct sled_trace_header header;
    struct sled_chunk chunk;

    if (fread(&header, sizeof header, 1, stdin) != 1)
        return 1;
    while (fread(&chunk, sizeof chunk, 1, stdin) == 1) {
        const size_t words = (chunk.size - sizeof chunk) / sizeof *body;

        if (!sled_chunk_head_is_valid(&chunk) || fread(body, sizeof *body, words, stdin) != words)
            return 1;
        if (chunk.kind == SLED_CHUNK_EVENTS)
            list(body + sizeof(struct sled_events_head) / sizeof *body, body + words);
        else if (chunk.kind == SLED_CHUNK_COMPACT)
            list(events, events + reference_read_compact(events, body));
    }
    return 0;
}
