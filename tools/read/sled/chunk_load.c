/* Reads a chunk of events and checks it. It is not mapped, so that memory stays flat. */
#include "read/sled/chunk_load.h"

#include "read/sled/buffer_check.h"
#include "read/trace_file.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_HEAD_WORDS (sizeof(struct sled_chunk) / 8)
#define HEAD_WORDS (CHUNK_HEAD_WORDS + sizeof(struct sled_events_head) / 8)

static bool is_head_of(const struct sled_events_head *head, const struct trace_chunk *chunk)
{
    return head->thread == chunk->thread && head->sequence == chunk->sequence;
}

/* A running thread may have emptied its buffer before or while it was read. */
static bool is_still_there(const struct trace *trace, const struct trace_chunk *chunk,
                           const uint64_t *words)
{
    uint64_t heads[HEAD_WORDS] = {0};

    trace_read(trace, chunk->offset, heads, sizeof heads);
    return memcmp(heads, words, sizeof heads) == 0;
}

static bool is_sound_buffer(const struct trace *trace, const struct trace_chunk *chunk,
                            const uint64_t *words)
{
    const uint64_t *end = words + chunk->size / 8;
    const uint64_t *empty = buffer_find_end(words + HEAD_WORDS, end);
    uint64_t slot_now = 0;

    /* After a slot's events come older ones. */
    if (!empty || chunk->kind == SLED_CHUNK_SLOT || chunk->copy || !buffer_has_strays(empty, end))
        return empty != NULL;
    /* A running thread may have filled that slot, and later ones, while they were read. */
    trace_read(trace, chunk->offset + (size_t)(empty - words) * 8, &slot_now, sizeof slot_now);
    return slot_now != *empty;
}

static bool is_sound(const struct trace *trace, const struct trace_chunk *chunk,
                     const uint64_t *words)
{
    struct sled_chunk outer;

    if (chunk->kind != SLED_CHUNK_EVENTS)
        return is_sound_buffer(trace, chunk, words) &&
               (chunk->copy || is_still_there(trace, chunk, words));
    memcpy(&outer, words, sizeof outer);
    return outer.body_check ==
           sled_chunk_body_check(words + CHUNK_HEAD_WORDS, chunk->size / 8 - CHUNK_HEAD_WORDS);
}

static bool read_stored(const struct trace *trace, const struct trace_chunk *chunk,
                        struct chunk_buffer *buffer)
{
    if (chunk->offset + chunk->size > trace->size && chunk->kind == SLED_CHUNK_EVENTS)
        return false;
    if (buffer->size < chunk->size) {
        free(buffer->words);
        buffer->words = xalloc_zeroed(chunk->size / 8, sizeof *buffer->words);
        buffer->size = chunk->size;
    }
    if (chunk->copy)
        memcpy(buffer->words, chunk->copy, chunk->size);
    else if (trace_read(trace, chunk->offset, buffer->words, chunk->size) < chunk->size)
        return false;
    if (!chunk->copy && chunk->kind == SLED_CHUNK_BUFFER)
        buffer_reread_events(trace, chunk->offset, buffer->words, chunk->size);
    return true;
}

bool chunk_load(const struct trace *trace, const struct trace_chunk *chunk,
                struct chunk_buffer *buffer, struct loaded_chunk *loaded)
{
    if (!read_stored(trace, chunk, buffer))
        return false;
    memcpy(&loaded->head, buffer->words + CHUNK_HEAD_WORDS, sizeof loaded->head);
    loaded->events = buffer->words + HEAD_WORDS;
    loaded->count = chunk->size / 8 - HEAD_WORDS;
    return is_head_of(&loaded->head, chunk) && is_sound(trace, chunk, buffer->words);
}
