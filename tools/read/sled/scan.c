/* Finds the chunks of a trace file, passing zeros and naming what is neither zeros nor a chunk. */
#include "read/sled/scan.h"

#include "read/sled/buffer_check.h"
#include "read/sled/chunk_load.h"
#include "read/sled/packed_chunk.h"
#include "read/sled/records.h"
#include "read/trace_file.h"
#include "util/xalloc.h"
#include "util/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct chunk_start {
    struct sled_chunk head;
    struct sled_events_head events;
};

struct scan {
    struct trace *trace;
    ARRAY(struct found_chunk) records;
    ARRAY(struct found_chunk) thread_tables;
};

/* Whether the process can have died while it wrote the bytes before `end`. */
static bool may_be_only_begun(const struct trace *trace, uint64_t end)
{
    return !trace_is_packed(trace) &&
           (trace->header.ending == SLED_ENDING_NONE || end > trace->header.end_size);
}

/* Returns the offset of the next chunk, or the end of the file. */
static uint64_t pass_to_next_chunk(struct trace *trace, uint64_t offset)
{
    uint64_t first_stray = 0, last_stray = 0;

    while (offset + sizeof(struct sled_chunk) <= trace->size) {
        union {
            uint64_t words[512];
            struct sled_chunk head;
        } block;
        const off_t data = lseek(trace->fd, (off_t)offset, SEEK_DATA);

        offset = data < 0 ? offset : MAX(offset, (uint64_t)data / 8 * 8);

        const size_t count = trace_read(trace, offset, &block, sizeof block) / 8;
        size_t i = 0;

        if (count < 2) {
            offset = trace->size;
            break;
        }
        if (sled_chunk_head_is_valid(&block.head))
            break;
        do {
            /* Half a head, where a killed writer stopped at the end of a page. */
            const bool torn = (uint32_t)block.words[i] == SLED_CHUNK_MAGIC && !block.words[i + 1] &&
                              may_be_only_begun(trace, offset + SLED_CHUNK_MAX_SIZE);

            if (block.words[i] && !torn) {
                last_stray = offset;
                first_stray = first_stray ? first_stray : offset;
            }
            offset += 8;
        } while (++i < count - 1 && (uint32_t)block.words[i] != SLED_CHUNK_MAGIC);
    }
    /* In a running trace, a chunk can appear in the zeros while they are being passed. */
    if (first_stray && !trace->running)
        notice(&trace->notices, TRACE_DAMAGED, "bytes %" PRIu64 " to %" PRIu64 " are no chunk",
               first_stray, last_stray + 7);
    return offset;
}

/* A ring that is still turning would be overwritten before its replay. Returns NULL if the chunk
   was rewritten even during the copy. */
static uint64_t *copy_part(const struct trace *trace, const struct found_chunk *found)
{
    const struct trace_chunk *chunk = &found->place;
    const struct chunk_start before = {found->head, found->events};
    uint64_t *words = xalloc_resize(NULL, chunk->size / 8, sizeof *words);
    struct chunk_start after = {0};

    if (trace_read(trace, chunk->offset, words, chunk->size) == chunk->size) {
        if (chunk->kind == SLED_CHUNK_BUFFER)
            buffer_reread_events(trace, chunk->offset, words, chunk->size);
        trace_read(trace, chunk->offset, &after, sizeof after);
    }
    if (memcmp(&after, &before, sizeof after) == 0)
        return words;
    free(words);
    return NULL;
}

static void add_events(struct trace *trace, const struct found_chunk *found)
{
    struct trace_chunk chunk = found->place;
    const bool has_head = chunk.size >= sizeof(struct chunk_start);

    if (!has_head || (!chunk.sequence && chunk.kind == SLED_CHUNK_EVENTS &&
                      !may_be_only_begun(trace, chunk.offset + chunk.size)))
        notice(&trace->notices, TRACE_DAMAGED, "the events at byte %" PRIu64 " are of no thread",
               chunk.offset);
    if (!has_head || !chunk.sequence)
        return;
    if (trace->running && trace_is_flight(trace) && !(chunk.copy = copy_part(trace, found)))
        return;
    *ARRAY_PUSH(&trace->chunks) = chunk;
}

/* The kind of chunk that it stands for. */
static uint16_t kind_of(struct trace *trace, uint64_t offset, const struct sled_chunk *head,
                        const struct sled_packed_head *packed)
{
    if (head->kind != SLED_CHUNK_PACKED)
        return head->kind == SLED_CHUNK_COMPACT ? SLED_CHUNK_EVENTS : head->kind;
    if (packed_head_is_valid(packed, head->size))
        return packed->kind;
    notice(&trace->notices, TRACE_DAMAGED, "the chunk at byte %" PRIu64 " %s", offset,
           offset + head->size > trace->size ? "is cut off" : "fails its check");
    return SLED_CHUNK_PADDING;
}

bool trace_next_chunk(struct trace *trace, struct found_chunk *found)
{
    uint64_t offset = MAX(found->place.offset + found->place.size, trace->header.size);

    while (offset + sizeof(struct sled_chunk) <= trace->size) {
        struct {
            struct sled_chunk head;
            struct sled_packed_head body; /* other chunks of events begin as it does */
        } start = {0};

        trace_read(trace, offset, &start, sizeof start);
        if (!sled_chunk_head_is_valid(&start.head)) {
            offset = pass_to_next_chunk(trace, offset);
            continue;
        }
        *found = (struct found_chunk){
            {offset, start.body.events.sequence, start.body.events.thread, start.head.size,
             kind_of(trace, offset, &start.head, &start.body), start.head.kind, NULL},
            start.head,
            start.body.events};
        return true;
    }
    return false;
}

static void find_chunks(struct scan *scan)
{
    struct trace *trace = scan->trace;

    for (struct found_chunk found = {0}; trace_next_chunk(trace, &found);) {
        progress_add(found.head.size);
        if (chunk_kind_has_events(found.place.kind))
            add_events(trace, &found);
        else if (found.place.kind == SLED_CHUNK_PROFILE)
            *ARRAY_PUSH(&trace->profile_chunks) = found.place;
        else if (found.place.kind == SLED_CHUNK_THREAD_TABLE)
            *ARRAY_PUSH(&scan->thread_tables) = found;
        else if (trace_records_round(found.place.kind) != ROUND_NEVER)
            *ARRAY_PUSH(&scan->records) = found;
    }
}

static void note_fault(struct trace *trace, const struct found_chunk *found, const char *fault)
{
    notice(&trace->notices, TRACE_DAMAGED, "the chunk at byte %" PRIu64 " %s", found->place.offset,
           fault);
}

/* This and the next return a body, to be freed, or NULL. */
static uint64_t *read_packed(struct trace *trace, const struct found_chunk *found, size_t *size)
{
    uint64_t *body = chunk_unpack(trace, &found->place, size);

    if (!body)
        note_fault(trace, found,
                   found->place.offset + found->place.size > trace->size ? "is cut off"
                                                                         : "fails its check");
    return body;
}

static uint64_t *read_plain(struct trace *trace, const struct found_chunk *found, size_t *size)
{
    const size_t whole = found->head.size - sizeof found->head;
    uint64_t *body = xalloc_zeroed(whole / 8 + 1, sizeof *body);

    *size = trace_read(trace, found->place.offset + sizeof found->head, body, whole);
    if (found->place.kind == SLED_CHUNK_THREAD_TABLE ||
        (*size == whole &&
         sled_chunk_body_check(found->head.kind, body, whole / 8) == found->head.body_check))
        return body;
    if (!may_be_only_begun(trace, found->place.offset + found->head.size) ||
        (*size == whole && (!whole || body[whole / 8 - 1])))
        note_fault(trace, found, *size == whole ? "fails its check" : "is cut off");
    free(body);
    return NULL;
}

static bool add_thread_table(struct trace_records *records, const char *body, size_t size)
{
    struct sled_trace_thread thread;
    bool is_sound = true;

    for (size_t at = 0; size - at >= sizeof thread; at += sizeof thread) {
        memcpy(&thread, body + at, sizeof thread);
        if (thread.thread)
            is_sound &= trace_records_add(records, SLED_CHUNK_THREAD, body + at, sizeof thread);
    }
    return is_sound;
}

static void read_record(struct trace_records *records, const struct found_chunk *found)
{
    const uint16_t kind = found->place.kind;
    size_t size = 0;
    uint64_t *body = found->head.kind == SLED_CHUNK_PACKED
                         ? read_packed(records->trace, found, &size)
                         : read_plain(records->trace, found, &size);

    if (body && !(kind == SLED_CHUNK_THREAD_TABLE
                      ? add_thread_table(records, (const char *)body, size)
                      : trace_records_add(records, kind, (const char *)body, size)))
        note_fault(records->trace, found, "is malformed");
    free(body);
}

/* A flight recording forgets an ended thread by its name, and overwrites its slots only later. */
static void drop_forgotten_threads(const struct trace_records *records)
{
    struct trace *trace = records->trace;
    size_t count = 0;

    for (size_t i = 0; i < trace->chunks.count; i++) {
        const struct trace_chunk chunk = trace->chunks.items[i];

        if (keymap_get(&records->threads, chunk.thread))
            trace->chunks.items[count++] = chunk;
        else
            free(chunk.copy);
    }
    trace->chunks.count = count;
}

static int in_replay_order(const void *left, const void *right)
{
    const struct trace_chunk *a = left, *b = right;

    if (a->thread != b->thread)
        return a->thread < b->thread ? -1 : 1;
    if (a->sequence != b->sequence)
        return a->sequence < b->sequence ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_number(const void *left, const void *right)
{
    const struct trace_thread *a = left, *b = right;

    return (a->id.thread > b->id.thread) - (a->id.thread < b->id.thread);
}

/* Slots that were saved after the buffer was copied do not follow on from that copy. */
static void end_at_buffer(struct trace_thread *thread)
{
    for (size_t i = thread->chunk_count; i-- > 0;) {
        if (thread->chunks[i].kind == SLED_CHUNK_BUFFER) {
            thread->chunk_count = i + 1;
            return;
        }
    }
}

static void keep_last_run(const struct trace *trace, struct trace_thread *thread)
{
    if (trace->running)
        end_at_buffer(thread);

    size_t first = thread->chunk_count - 1;

    while (first && thread->chunks[first].sequence - thread->chunks[first - 1].sequence <= 1)
        first--;
    thread->chunks += first;
    thread->chunk_count -= first;
}

static void give_threads_their_chunks(struct trace_records *records)
{
    struct trace *trace = records->trace;

    if (trace->chunks.count)
        qsort(trace->chunks.items, trace->chunks.count, sizeof *trace->chunks.items,
              in_replay_order);
    for (size_t i = 0; i < trace->chunks.count; i++) {
        struct trace_thread *thread = trace_records_thread(records, trace->chunks.items[i].thread);

        if (!thread->chunk_count++)
            thread->chunks = &trace->chunks.items[i];
    }
    for (size_t i = 0; i < trace->threads.count; i++)
        if (trace_keeps_latest(trace) && !(trace->header.features & SLED_TRACE_FEATURE_GAPS) &&
            trace->threads.items[i].chunk_count)
            keep_last_run(trace, &trace->threads.items[i]);
    if (trace->threads.count)
        qsort(trace->threads.items, trace->threads.count, sizeof *trace->threads.items, by_number);
}

void trace_scan(struct trace *trace, struct functions *functions)
{
    struct scan scan = {.trace = trace};
    struct trace_records records = {.trace = trace, .functions = functions};

    find_chunks(&scan);
    for (size_t i = 0; i < scan.thread_tables.count; i++)
        read_record(&records, &scan.thread_tables.items[i]);
    if (scan.thread_tables.count)
        drop_forgotten_threads(&records);
    for (enum records_round round = ROUND_MODULES; round != ROUND_NEVER; round++) {
        for (size_t i = 0; i < scan.records.count; i++)
            if (trace_records_round(scan.records.items[i].place.kind) == round)
                read_record(&records, &scan.records.items[i]);
        trace_records_end_round(&records, round);
    }
    give_threads_their_chunks(&records);
    keymap_free(&records.threads);
    free(scan.records.items);
    free(scan.thread_tables.items);
}
