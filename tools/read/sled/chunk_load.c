/* Reads a chunk of events and checks it. It is not mapped, so that memory stays flat. */
#include "read/sled/chunk_load.h"

#include "read/sled/buffer_check.h"
#include "read/sled/compact_events.h"
#include "read/sled/packed_chunk.h"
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
    if (!empty || chunk->kind == SLED_CHUNK_SLOT || chunk->copy ||
        !buffer_has_strays(trace, empty, end))
        return empty != NULL;
    /* A running thread may have filled that slot, and later ones, while they were read. */
    trace_read(trace, chunk->offset + (size_t)(empty - words) * 8, &slot_now, sizeof slot_now);
    return slot_now != *empty;
}

static bool passes_check(const uint64_t *words, size_t size)
{
    struct sled_chunk outer;

    memcpy(&outer, words, sizeof outer);
    return outer.body_check ==
           sled_chunk_body_check(outer.kind, words + CHUNK_HEAD_WORDS, size / 8 - CHUNK_HEAD_WORDS);
}

static bool is_sound(const struct trace *trace, const struct trace_chunk *chunk,
                     const uint64_t *words)
{
    if (chunk->kind == SLED_CHUNK_EVENTS)
        return passes_check(words, chunk->size);
    return is_sound_buffer(trace, chunk, words) &&
           (chunk->copy || is_still_there(trace, chunk, words));
}

static uint64_t *reserve(uint64_t **words, size_t *capacity, size_t count)
{
    if (*capacity <= count) {
        free(*words);
        *words = xalloc_zeroed(count + 1, sizeof **words);
        *capacity = count + 1;
    }
    return *words;
}

static bool read_plain(const struct trace *trace, const struct trace_chunk *chunk,
                       struct chunk_buffer *buffer)
{
    if (chunk->offset + chunk->size > trace->size && chunk->kind == SLED_CHUNK_EVENTS)
        return false;
    reserve(&buffer->words, &buffer->capacity, chunk->size / 8);
    if (chunk->copy)
        memcpy(buffer->words, chunk->copy, chunk->size);
    else if (trace_read(trace, chunk->offset, buffer->words, chunk->size) < chunk->size)
        return false;
    if (!chunk->copy && chunk->kind == SLED_CHUNK_BUFFER)
        buffer_reread_events(trace, chunk->offset, buffer->words, chunk->size);
    return true;
}

static bool load_plain(const struct trace *trace, const struct trace_chunk *chunk,
                       struct chunk_buffer *buffer, struct loaded_chunk *loaded)
{
    if (!read_plain(trace, chunk, buffer))
        return false;
    memcpy(&loaded->head, buffer->words + CHUNK_HEAD_WORDS, sizeof loaded->head);
    loaded->events = buffer->words + HEAD_WORDS;
    loaded->count = chunk->size / 8 - HEAD_WORDS;
    return is_head_of(&loaded->head, chunk) && is_sound(trace, chunk, buffer->words);
}

/* Returns the body, or NULL if it is cut off or fails its check. */
static const uint64_t *read_encoded(const struct trace *trace, const struct trace_chunk *chunk,
                                    struct chunk_buffer *buffer)
{
    if (chunk->offset + chunk->size > trace->size)
        return NULL;

    uint64_t *words = reserve(&buffer->stored, &buffer->stored_capacity, chunk->size / 8);

    return trace_read(trace, chunk->offset, words, chunk->size) == chunk->size &&
                   passes_check(words, chunk->size)
               ? words + CHUNK_HEAD_WORDS
               : NULL;
}

static bool load_compact(const struct trace *trace, const struct trace_chunk *chunk,
                         struct chunk_buffer *buffer, struct loaded_chunk *loaded)
{
    const uint64_t *body = read_encoded(trace, chunk, buffer);
    const size_t size = chunk->size - sizeof(struct sled_chunk);
    const size_t space = body ? compact_events_space(body, size) : 0;

    if (!space)
        return false;
    memcpy(&loaded->head, body, sizeof loaded->head);
    loaded->events = reserve(&buffer->words, &buffer->capacity, space);
    loaded->count = compact_events_read(loaded->events, body, size);
    return loaded->count && is_head_of(&loaded->head, chunk);
}

static bool load_packed(const struct trace *trace, const struct trace_chunk *chunk,
                        struct chunk_buffer *buffer, struct loaded_chunk *loaded)
{
    const uint64_t *body = read_encoded(trace, chunk, buffer);
    struct sled_packed_head head;

    if (!body)
        return false;
    memcpy(&head, body, sizeof head);
    if (!packed_head_is_valid(&head, chunk->size))
        return false;
    loaded->head = head.events;
    loaded->count = head.size / 8;
    loaded->events = reserve(&buffer->words, &buffer->capacity, loaded->count);
    return is_head_of(&loaded->head, chunk) && packed_chunk_unwrap(body, loaded->events);
}

bool chunk_load(const struct trace *trace, const struct trace_chunk *chunk,
                struct chunk_buffer *buffer, struct loaded_chunk *loaded)
{
    if (chunk->stored_kind == SLED_CHUNK_COMPACT)
        return load_compact(trace, chunk, buffer, loaded);
    if (chunk->stored_kind == SLED_CHUNK_PACKED)
        return load_packed(trace, chunk, buffer, loaded);
    return load_plain(trace, chunk, buffer, loaded);
}

void chunk_buffer_free(struct chunk_buffer *buffer)
{
    free(buffer->words);
    free(buffer->stored);
}

uint64_t *chunk_unpack(const struct trace *trace, const struct trace_chunk *chunk, size_t *size)
{
    struct chunk_buffer buffer = {0};
    struct loaded_chunk loaded;

    if (!load_packed(trace, chunk, &buffer, &loaded)) {
        chunk_buffer_free(&buffer);
        return NULL;
    }
    free(buffer.stored);
    *size = loaded.count * 8;
    return buffer.words;
}
