/* A snapshot is the trace file with each ring's parts copied out as ordinary chunks. A part is
   taken only if it was not rewritten during the copy. Its thread may be overwriting the oldest
   ones, so the triggering thread's ring goes first, oldest part first. */
#include "record/snapshot.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "core/value.h"
#include "format/min_time.h"
#include "record/log.h"
#include "record/output.h"
#include "record/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUFFER_ATTEMPTS = 1000,
    NOTE_SIZE = 512,
    EXTRA_ROOM = 4096, /* for the chunks that only a snapshot has */
};

struct copy {
    const unsigned char *source;
    size_t source_size;
    unsigned char *bytes;
    size_t size;
    const struct snapshot_request *request;
    uint64_t min_ticks;
    /* Of the triggering thread: how far back the copy reaches, and whether it has its first events.
     */
    uint64_t earliest;
    bool has_beginning;
    uint64_t ring_size;
};

static void add_chunk(struct copy *copy, enum sled_chunk_kind kind, const void *body, size_t size)
{
    struct sled_chunk *chunk = (struct sled_chunk *)(copy->bytes + copy->size);

    if (body != chunk + 1)
        memcpy(chunk + 1, body, size);
    *chunk = sled_chunk_head(
        kind, (uint32_t)(sizeof *chunk + size),
        sled_chunk_body_check((const uint64_t *)(chunk + 1), size / sizeof(uint64_t)));
    copy->size += chunk->size;
}

/* The chunk at or after `*offset`, passing zeros; NULL at the end. */
static const struct sled_chunk *chunk_from(const struct copy *copy, size_t *offset)
{
    for (; *offset + sizeof(struct sled_chunk) <= copy->source_size; *offset += sizeof(uint64_t)) {
        const struct sled_chunk *chunk = (const struct sled_chunk *)(copy->source + *offset);

        if (chunk->magic == SLED_CHUNK_MAGIC && chunk->size >= sizeof *chunk &&
            chunk->head_check == sled_chunk_head_check(chunk->kind, chunk->size) &&
            chunk->size <= copy->source_size - *offset)
            return chunk;
    }
    return NULL;
}

/* Stages the part's events after the copy's end. Returns their number, or -1 if it is being
   rewritten. A thread writes an event's first word last, so reading in order sees only whole ones.
 */
static long read_part(struct copy *copy, const struct buffer *part)
{
    struct buffer *staged = (struct buffer *)(copy->bytes + copy->size);
    const size_t capacity = (part->chunk.size - sizeof *part) / sizeof *part->events;
    const uint32_t version = __atomic_load_n(&part->chunk.body_check, __ATOMIC_ACQUIRE);
    size_t count = 0;

    staged->head.sequence = __atomic_load_n(&part->head.sequence, __ATOMIC_ACQUIRE);
    if (!staged->head.sequence)
        return -1;
    staged->head = part->head;
    for (size_t payload = 0; count < capacity; count++) {
        const uint64_t word = __atomic_load_n(&part->events[count], __ATOMIC_ACQUIRE);

        if (!payload && sled_event_kind(word) == SLED_EVENT_NONE)
            break;
        payload = payload ? payload - 1 : sled_event_payload_words(word);
        staged->events[count] = word;
    }
    return staged->head.sequence &&
                   __atomic_load_n(&part->chunk.body_check, __ATOMIC_ACQUIRE) == version
               ? (long)count
               : -1;
}

static void keep_part(struct copy *copy, size_t count)
{
    const struct buffer *staged = (const struct buffer *)(copy->bytes + copy->size);

    if (staged->head.thread == copy->request->trigger.thread && count) {
        const bool by_epoch = sled_event_kind(staged->events[0]) == SLED_EVENT_EPOCH;
        const uint64_t first =
            by_epoch ? staged->events[0] << 32
                     : (uint64_t)staged->head.epoch << 32 | (uint32_t)staged->events[0];

        copy->earliest = first < copy->earliest ? first : copy->earliest;
        copy->has_beginning |= staged->head.sequence == 1;
    }
    add_chunk(copy, SLED_CHUNK_EVENTS, &staged->head,
              sizeof staged->head + count * sizeof *staged->events);
}

static const struct buffer *part_after(const struct buffer *buffer, size_t index)
{
    return (const struct buffer *)((const char *)buffer + index * buffer->chunk.size);
}

static size_t count_slots(const struct copy *copy, const struct buffer *buffer)
{
    const unsigned char *end = copy->source + copy->source_size;
    size_t count = 0;

    while ((const unsigned char *)part_after(buffer, count + 2) <= end &&
           part_after(buffer, count + 1)->chunk.kind == SLED_CHUNK_SLOT)
        count++;
    return count;
}

static void copy_ring(struct copy *copy, const struct buffer *buffer)
{
    struct buffer *staged = (struct buffer *)(copy->bytes + copy->size);
    const size_t slots = count_slots(copy, buffer);
    const uint32_t version = buffer->chunk.body_check;
    struct sled_events_head newest = {0};
    size_t oldest = 0;
    long count = read_part(copy, buffer);

    /* A buffer is withdrawn for a moment as it turns over, and for good when its thread ends. */
    for (int attempt = 1; count < 0 && attempt < BUFFER_ATTEMPTS &&
                          (attempt < 4 || buffer->chunk.body_check != version);
         attempt++) {
        SYSTEM(sched_yield);
        count = read_part(copy, buffer);
    }
    if (count >= 0) {
        newest = staged->head;
        keep_part(copy, sled_drop_short_calls(staged->events, (size_t)count, copy->min_ticks,
                                              staged->events)
                            .count);
    }
    for (size_t i = 0; i < slots; i++)
        if (part_after(buffer, i + 1)->head.sequence <
            part_after(buffer, oldest + 1)->head.sequence)
            oldest = i;
    for (size_t i = 0; i < slots; i++) {
        staged = (struct buffer *)(copy->bytes + copy->size);
        count = read_part(copy, part_after(buffer, (oldest + i) % slots + 1));
        if (count >= 0 &&
            (staged->head.thread != newest.thread || staged->head.sequence < newest.sequence))
            keep_part(copy, (size_t)count);
    }
    copy->ring_size = slots * buffer->chunk.size;
}

/* From `offset` on. Rings are left out if `rings` is false. */
static void copy_chunks(struct copy *copy, size_t offset, bool rings)
{
    for (const struct sled_chunk *chunk; (chunk = chunk_from(copy, &offset));
         offset += chunk->size) {
        if (chunk->kind == SLED_CHUNK_BUFFER) {
            if (rings && offset != copy->request->ring)
                copy_ring(copy, (const struct buffer *)chunk);
        } else if (chunk->kind != SLED_CHUNK_SLOT && chunk->kind != SLED_CHUNK_PADDING) {
            memcpy(copy->bytes + copy->size, chunk, chunk->size);
            copy->size += chunk->size;
        }
    }
}

static void copy_file(struct copy *copy, size_t mapped_size)
{
    const size_t first_size = copy->source_size;

    copy->size = sizeof(struct sled_trace_header);
    copy->min_ticks =
        ((const struct sled_trace_header *)memcpy(copy->bytes, copy->source, copy->size))
            ->min_ticks;
    if (copy->request->ring)
        copy_ring(copy, (const struct buffer *)(copy->source + copy->request->ring));
    copy_chunks(copy, sizeof(struct sled_trace_header), true);

    /* Names that were written meanwhile. */
    const uint64_t size = writer_size();

    copy->source_size = size < mapped_size ? size : mapped_size;
    copy_chunks(copy, first_size, false);
}

static void describe_shortfall(const struct copy *copy, struct text *note)
{
    const struct sled_trace_trigger *trigger = &copy->request->trigger;

    if (trigger->reason != SLED_TRIGGER_SLOW || copy->has_beginning ||
        copy->earliest <= trigger->begin_ticks)
        return;

    const uint64_t held = copy->earliest < trigger->ticks ? trigger->ticks - copy->earliest : 1;
    const uint64_t times = (trigger->ticks - trigger->begin_ticks) / held + 1;
    uint64_t enough = 64 << 10;

    while (enough < 2 * copy->ring_size * (times < 1024 ? times : 1024))
        enough *= 2;
    text_format(
        note,
        "the ring was too small to hold the start of the slow call; at its last rate, buffer=");
    value_format_size(note, enough);
    text_format(note, " would do, or trace less with budget= or min_time=");
}

static void complete(struct copy *copy, const struct text *note)
{
    struct sled_trace_header *header = (struct sled_trace_header *)copy->bytes;
    const struct sled_clock_point now = clock_point();

    add_chunk(copy, SLED_CHUNK_CLOCK, &now, sizeof now);
    add_chunk(copy, SLED_CHUNK_TRIGGER, &copy->request->trigger, sizeof copy->request->trigger);
    if (note->length)
        add_chunk(copy, SLED_CHUNK_NOTE, note->bytes, round_up(note->length + 1, sizeof(uint64_t)));
    header->ending = SLED_ENDING_SNAPSHOT;
    header->end_ticks = now.ticks;
    header->end_size = copy->size;
}

static void announce(const struct snapshot_request *request, const char *path,
                     const struct text *note)
{
    char time[32];
    struct text text = text_in(time, sizeof time);

    if (request->subject) {
        value_format_time(&text,
                          clock_ticks_to_ns(request->trigger.ticks - request->trigger.begin_ticks));
        message("%.*s took %s; the snapshot is in %s%s%s",
                (int)(strlen(request->subject) < 200 ? strlen(request->subject) : 200),
                request->subject, time, path, note->length ? ", but " : "", note->bytes);
    } else {
        message("a snapshot is in %s", path);
    }
}

static int save(struct copy *copy, size_t mapped_size, char *saved_path)
{
    char note_bytes[NOTE_SIZE] = {0}, line[768];
    struct text note = text_in(note_bytes, sizeof note_bytes), problem = text_in(line, sizeof line);
    struct output output = {.descriptor = -1};

    copy_file(copy, mapped_size);
    describe_shortfall(copy, &note);
    complete(copy, &note);

    const int error =
        writer_save_beside(&output, copy->request->path, copy->bytes, copy->size, &problem);

    if (error)
        message("no snapshot was saved: %s", line);
    else if (copy->request->announce || note.length)
        announce(copy->request, output_short_path(&output), &note);
    if (!error && saved_path)
        memcpy(saved_path, output.path, sizeof output.path);
    return error;
}

int snapshot_save(const struct snapshot_request *request, char *saved_path)
{
    struct copy copy = {.request = request, .source_size = writer_size(), .earliest = UINT64_MAX};
    /* Room for the file to grow meanwhile. Pages that are not used cost nothing. */
    const size_t mapped_size = round_up(copy.source_size + (64 << 20), page_size);
    int error = ENOMEM;

    copy.source = writer_map_for_reading(mapped_size);
    copy.bytes = copy.source ? memory_map(mapped_size + EXTRA_ROOM) : NULL;
    if (copy.bytes) {
        SYSTEM(madvise, copy.bytes, mapped_size, MADV_HUGEPAGE);
        error = save(&copy, mapped_size, saved_path);
        memory_unmap(copy.bytes, mapped_size + EXTRA_ROOM);
    } else {
        message("no snapshot was saved: out of memory, or the trace cannot be opened");
    }
    if (copy.source)
        memory_unmap((void *)copy.source, mapped_size);
    return error;
}
