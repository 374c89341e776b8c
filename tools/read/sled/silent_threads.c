/* Turns each into the events that it would have written, so that a replay needs nothing new. */
#include "read/sled/silent_threads.h"

#include "util/xalloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OPEN_WORDS 4
#define MOST_CALLS (1U << 20)

bool silent_threads_add(struct silent_threads *silent, const char *body, size_t size)
{
    struct sled_silent_thread head;

    if (size < sizeof head)
        return false;
    memcpy(&head, body, sizeof head);
    if (head.count > MIN((size - sizeof head) / sizeof(uint32_t), MOST_CALLS) ||
        !memchr(head.name, '\0', sizeof head.name))
        return false;
    if (!keymap_get(&silent->by_tid, head.tid)) {
        *ARRAY_PUSH(&silent->all) = (struct silent_thread){0};
        keymap_put(&silent->by_tid, head.tid, (uint32_t)silent->all.count);
    }

    struct silent_thread *thread = &silent->all.items[keymap_get(&silent->by_tid, head.tid) - 1];

    thread->head = head;
    thread->ids = xalloc_resize(thread->ids, head.count + 1, sizeof *thread->ids);
    memcpy(thread->ids, body + sizeof head, head.count * sizeof *thread->ids);
    return true;
}

static struct trace_chunk make_chunk(const struct silent_thread *thread, uint32_t number)
{
    const uint64_t ticks = thread->head.ticks;
    const struct sled_events_head head = {number, 0, 1, 0, (uint32_t)(ticks >> 32)};
    const size_t heads = sizeof(struct sled_chunk) + sizeof head;
    const size_t size = heads + sizeof ticks * OPEN_WORDS * thread->head.count;
    uint64_t *words = xalloc_zeroed(size, 1), *event = words + heads / sizeof *words;

    memcpy((char *)words + sizeof(struct sled_chunk), &head, sizeof head);
    for (uint32_t depth = 0; depth < thread->head.count; depth++) {
        *event++ = sled_extended_event(SLED_EXTENDED_OPEN, OPEN_WORDS - 1, ticks);
        *event++ = thread->ids[depth];
        *event++ = depth;
        *event++ = ticks;
    }
    return (struct trace_chunk){
        0, head.sequence, number, (uint32_t)size, SLED_CHUNK_BUFFER, SLED_CHUNK_BUFFER, words};
}

static void add_thread(struct trace *trace, const struct silent_thread *thread, uint32_t number)
{
    struct trace_thread *added = ARRAY_PUSH(&trace->threads);

    *added = (struct trace_thread){.id = {number, thread->head.tid, ""}};
    memcpy(added->id.name, thread->head.name, sizeof thread->head.name);
    if (thread->head.count)
        *ARRAY_PUSH(&trace->chunks) = make_chunk(thread, number);
    if (thread->head.silence == SLED_SILENCE_RUNNING)
        notice(&trace->notices, TRACE_INCOMPLETE,
               "thread %" PRIu32 " kept running but made no traced call, so its open calls are "
               "unknown; 'sledctl PID stacks' shows where it is",
               thread->head.tid);
    else if (thread->head.silence == SLED_SILENCE_HIDDEN)
        notice(&trace->notices, TRACE_INCOMPLETE,
               "thread %" PRIu32 " made no traced call, and its open calls are unknown, since the "
               "process may not read its own /proc; 'sledctl PID stacks' shows where it is",
               thread->head.tid);
}

void silent_threads_finish(struct silent_threads *silent, struct trace *trace)
{
    uint32_t number = 0;

    for (size_t i = 0; i < trace->threads.count; i++) {
        const uint32_t index = keymap_get(&silent->by_tid, trace->threads.items[i].id.tid);

        if (index)
            silent->all.items[index - 1].head.silence = SLED_SILENCE_OVER;
        number = MAX(number, trace->threads.items[i].id.thread);
    }
    for (size_t i = 0; i < trace->chunks.count; i++)
        number = MAX(number, trace->chunks.items[i].thread);
    for (size_t i = 0; i < silent->all.count; i++) {
        if (silent->all.items[i].head.silence != SLED_SILENCE_OVER && number < UINT32_MAX)
            add_thread(trace, &silent->all.items[i], ++number);
        free(silent->all.items[i].ids);
    }
    free(silent->all.items);
    keymap_free(&silent->by_tid);
}
