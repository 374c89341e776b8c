/* A snapshot is the trace file with each ring's parts copied out as ordinary chunks. A part is
   taken only if it was not rewritten during the copy. Its thread may be overwriting the oldest
   ones, so those go first. */
#include "recorder/snapshot/snapshot.h"

#include "os/clock.h"
#include "os/memory.h"
#include "os/message.h"
#include "common/abi/min_time.h"
#include "common/text/value.h"
#include "recorder/log/log.h"
#include "recorder/file/path.h"
#include "recorder/file/beside.h"
#include "recorder/file/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUFFER_ATTEMPTS = 1000,
    NOTE_SIZE = 512,
    EXTRA_SPACE = 4096, /* for the chunks that only a snapshot has */
};

struct copy {
    const unsigned char *source;
    size_t source_size;
    unsigned char *bytes;
    size_t size;
    const struct snapshot_request *request;
    uint64_t min_ticks;
    /* The slow call's thread's chunks, by sequence, from a ring's length before the call's end to
       as far after it. */
    struct buffer **taken;
    size_t taken_count;
    /* The buffers that were copied while still being filled. */
    const struct buffer **unfinished;
    size_t unfinished_count;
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

        if (sled_chunk_head_is_valid(chunk) && chunk->size <= copy->source_size - *offset)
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
    /* Pairs with buffer_withdraw's, for the plain copy of the head. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return staged->head.sequence &&
                   __atomic_load_n(&part->chunk.body_check, __ATOMIC_ACQUIRE) == version
               ? (long)count
               : -1;
}

/* After a pause a thread may go on in another ring, past events that the copy does not have. */
static bool follows_unfinished(const struct copy *copy, const struct sled_events_head *head)
{
    for (size_t i = copy->unfinished_count; i--;)
        if (copy->unfinished[i]->head.thread == head->thread)
            return head->sequence >= copy->unfinished[i]->head.sequence;
    return false;
}

static bool keep_part(struct copy *copy, size_t count)
{
    struct buffer *staged = (struct buffer *)(copy->bytes + copy->size);
    const struct ring_hold *hold = copy->request->hold;

    if (follows_unfinished(copy, &staged->head))
        return false;
    if (hold && staged->head.thread == hold->thread) {
        const uint64_t index = staged->head.sequence + hold->slots - hold->last;

        if (index >= copy->taken_count || copy->taken[index])
            return false;
        copy->taken[index] = staged;
    }
    add_chunk(copy, SLED_CHUNK_EVENTS, &staged->head,
              sizeof staged->head + count * sizeof *staged->events);
    return true;
}

static const struct buffer *part_after(const struct buffer *buffer, size_t index)
{
    return (const struct buffer *)((const char *)buffer + index * buffer->chunk.size);
}

static size_t count_slots(const struct copy *copy, const struct buffer *buffer)
{
    const unsigned char *end = copy->source + copy->source_size;
    size_t count = 0;

    /* Pairs with make_ring's: the buffer's head is written after the slots'. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    while ((const unsigned char *)part_after(buffer, count + 2) <= end &&
           part_after(buffer, count + 1)->chunk.kind == SLED_CHUNK_SLOT)
        count++;
    return count;
}

/* From 0. Sequences cannot tell, since a ring may have served several threads. */
static size_t latest_slot(const struct buffer *buffer, size_t slots)
{
    uint64_t latest = 0;
    size_t found = slots - 1;

    for (size_t i = 0; i < slots; i++) {
        const struct buffer *slot = part_after(buffer, i + 1);
        const uint64_t start = ring_part_start(&slot->head, slot->events[0]);

        if (slot->head.sequence && start >= latest) {
            latest = start;
            found = i;
        }
    }
    return found;
}

static void copy_ring(struct copy *copy, const struct buffer *buffer)
{
    struct buffer *staged = (struct buffer *)(copy->bytes + copy->size);
    const size_t slots = count_slots(copy, buffer);
    long count = read_part(copy, buffer);

    /* While a buffer is withdrawn, the slots have all of its events. */
    for (int attempt = 1; count < 0 && attempt < BUFFER_ATTEMPTS &&
                          __atomic_load_n(&buffer->head.sequence, __ATOMIC_ACQUIRE);
         attempt++)
        count = read_part(copy, buffer);

    const size_t latest = latest_slot(buffer, slots);
    const struct sled_events_head last = part_after(buffer, latest + 1)->head;
    const bool withdrawn = count < 0;

    /* `last` must be no newer than the slots that are read below. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (!withdrawn && keep_part(copy, sled_drop_short_calls(staged->events, (size_t)count,
                                                            copy->min_ticks, staged->events)
                                          .count))
        copy->unfinished[copy->unfinished_count++] = staged;
    for (size_t i = 1; i <= slots; i++) {
        staged = (struct buffer *)(copy->bytes + copy->size);
        count = read_part(copy, part_after(buffer, (latest + i) % slots + 1));
        if (count >= 0 && !(withdrawn && staged->head.thread == last.thread &&
                            staged->head.sequence > last.sequence))
            keep_part(copy, (size_t)count);
    }
}

/* A part is set aside before its slot is overwritten, so one or the other is seen. */
static void copy_held_ring(struct copy *copy, struct ring_hold *hold)
{
    copy_ring(copy, (const struct buffer *)(copy->source + hold->offset));
    for (size_t i = 0; i < __atomic_load_n(&hold->count, __ATOMIC_ACQUIRE); i++)
        keep_part(copy, (size_t)read_part(copy, ring_held_part(hold, i)));
}

/* From `offset` on. Rings are left out if `rings` is false. */
static void copy_chunks(struct copy *copy, size_t offset, bool rings)
{
    for (const struct sled_chunk *chunk; (chunk = chunk_from(copy, &offset));
         offset += chunk->size) {
        if (chunk->kind == SLED_CHUNK_BUFFER) {
            if (rings && !(copy->request->hold && offset == copy->request->hold->offset))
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
    if (copy->request->hold)
        copy_held_ring(copy, copy->request->hold);
    copy_chunks(copy, sizeof(struct sled_trace_header), true);

    /* Names that were written meanwhile. */
    const uint64_t size = writer_size();

    copy->source_size = size < mapped_size ? size : mapped_size;
    copy_chunks(copy, first_size, false);
}

/* Readers take a thread's last run of chunks, which must be the one with the slow call. Returns
   whether that run holds the call's start. */
static bool keep_slow_run(const struct copy *copy)
{
    size_t first = copy->request->hold->slots, end = first;

    while (end < copy->taken_count && copy->taken[end])
        end++;
    if (end == first)
        return false;
    for (; end < copy->taken_count; end++)
        if (copy->taken[end])
            copy->taken[end]->chunk =
                sled_chunk_head(SLED_CHUNK_PADDING, copy->taken[end]->chunk.size, 0);
    while (first && copy->taken[first - 1])
        first--;

    const struct buffer *part = copy->taken[first];

    return part->head.sequence <= copy->request->hold->first ||
           ring_part_start(&part->head, part->events[0]) <= copy->request->trigger.begin_ticks;
}

static void describe_shortfall(const struct snapshot_request *request, struct text *note)
{
    const struct ring_hold *hold = request->hold;
    const uint64_t recorded = (hold->last - hold->first + 1) * hold->part_size;
    uint64_t enough = hold->part_size;

    while (enough < recorded + recorded / 4 || enough <= hold->slots * hold->part_size)
        enough *= 2;
    text_format(note, "the ring was too small to hold the start of the %s call; ",
                request->trigger.reason == SLED_TRIGGER_STUCK ? "stuck" : "slow");
    if (enough <= OPTIONS_LARGEST_BUFFER) {
        text_format(note, "buffer=");
        value_format_size(note, enough);
        text_format(note, " would do, or ");
    }
    text_format(note, "trace less with budget= or min_time=");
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

static void describe_call(const struct snapshot_request *request, struct text *text)
{
    const struct sled_trace_trigger *trigger = &request->trigger;
    const bool lapsed = trigger->marks & SLED_TRIGGER_LAPSED;

    text_format(text, "%.*s ",
                (int)(strlen(request->subject) < 200 ? strlen(request->subject) : 200),
                request->subject);
    if (trigger->reason == SLED_TRIGGER_STUCK)
        text_format(text, "%s been open for %s", lapsed ? "may have" : "has",
                    trigger->marks & SLED_TRIGGER_BEGUN_EARLIER ? "at least " : "");
    else
        text_format(text, "took %s", lapsed ? "at most " : "");
    value_format_time(text, clock_ticks_to_ns(trigger->ticks - trigger->begin_ticks));
    if (request->tid)
        text_format(text, " in thread %u", request->tid);
}

static void announce(const struct snapshot_request *request, const char *path,
                     const struct text *note)
{
    char call[320];
    struct text text = text_in(call, sizeof call);

    if (request->subject) {
        describe_call(request, &text);
        message("%s; the snapshot is in %s%s%s", call, path, note->length ? ", but " : "",
                note->bytes);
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
    if (copy->request->hold && !keep_slow_run(copy))
        describe_shortfall(copy->request, &note);
    else if (copy->request->remark)
        text_format(&note, "%s", copy->request->remark);
    complete(copy, &note);

    const int error = beside_save(&output, copy->request->path, copy->bytes, copy->size, &problem);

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
    struct copy copy = {.request = request,
                        .source_size = writer_size(),
                        .taken_count = request->hold ? 2 * request->hold->slots + 1 : 0};
    /* Room for the file to grow meanwhile. Pages that are not used cost nothing. */
    const size_t mapped_size = round_up(copy.source_size + (64 << 20), page_size);
    const size_t space = mapped_size + EXTRA_SPACE + (request->hold ? request->hold->size : 0);
    const size_t most_rings = copy.source_size / page_size;
    const size_t size = space + (copy.taken_count + most_rings) * sizeof(struct buffer *);
    int error = ENOMEM;

    copy.source = beside_map_trace(mapped_size);
    copy.bytes = copy.source ? memory_map(size) : NULL;
    if (copy.bytes) {
        copy.taken = (struct buffer **)(copy.bytes + space);
        copy.unfinished = (const struct buffer **)copy.taken + copy.taken_count;
        sys_madvise((uintptr_t)copy.bytes, mapped_size, MADV_HUGEPAGE);
        error = save(&copy, mapped_size, saved_path);
        memory_unmap(copy.bytes, size);
    } else {
        message("no snapshot was saved: out of memory, or the trace cannot be opened");
    }
    if (copy.source)
        memory_unmap((void *)copy.source, mapped_size);
    return error;
}
