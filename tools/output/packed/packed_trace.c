/* Chunks keep their order. Only what no reader looks at is left out: padding, the unused parts of
   buffers, and chunks that a killed writer had just begun. */
#include "output/packed/packed_trace.h"

#include "read/sled/chunk_load.h"
#include "read/sled/packed_chunk.h"
#include "read/sled/records.h"
#include "read/sled/scan.h"
#include "read/trace_file.h"
#include "util/cli.h"
#include "util/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct packer {
    struct trace *trace;
    FILE *output;
    uint64_t size;
    struct chunk_buffer buffer;
};

static void write_chunk(struct packer *packer, struct sled_chunk head, const uint64_t *body)
{
    fwrite(&head, sizeof head, 1, packer->output);
    fwrite(body, 1, head.size - sizeof head, packer->output);
    cli_check_output(packer->output);
    packer->size += head.size;
}

/* The packed trace may become the only copy. */
static bool unwraps_to(const uint64_t *body, const uint64_t *contents, size_t size)
{
    uint64_t *again = xalloc_resize(NULL, size / 8 + 1, sizeof *again);
    const bool is_same = packed_chunk_unwrap(body, again) && memcmp(again, contents, size) == 0;

    free(again);
    return is_same;
}

/* Writes nothing, and returns false, if that would take more than `most` bytes. */
static bool write_wrapped(struct packer *packer, const struct found_chunk *found,
                          struct sled_packed_head head, const uint64_t *contents, size_t most)
{
    size_t size = 0;
    uint64_t *body = packed_chunk_wrap(head, contents, &size);
    const size_t whole = sizeof(struct sled_chunk) + size;

    if (!unwraps_to(body, contents, head.size))
        cli_fail("%s: the chunk at byte %" PRIu64 " did not come back from libzstd as it went in",
                 packer->trace->path, found->place.offset);
    if (whole <= most)
        write_chunk(packer,
                    sled_chunk_head(SLED_CHUNK_PACKED, (uint32_t)whole,
                                    sled_chunk_body_check(SLED_CHUNK_PACKED, body, size / 8)),
                    body);
    free(body);
    return whole <= most;
}

/* To be freed. What lies past the end of the file is zeros. */
static uint64_t *read_body(const struct trace *trace, const struct found_chunk *found)
{
    const size_t size = found->head.size - sizeof found->head;
    uint64_t *body = xalloc_zeroed(size / 8 + 1, sizeof *body);

    trace_read(trace, found->place.offset + sizeof found->head, body, size);
    return body;
}

static void copy(struct packer *packer, const struct found_chunk *found)
{
    uint64_t *body = read_body(packer->trace, found);

    write_chunk(packer, found->head, body);
    free(body);
}

static size_t count_used(const struct loaded_chunk *loaded)
{
    size_t used = 0;

    while (used < loaded->count && sled_event_kind(loaded->events[used]) != SLED_EVENT_NONE)
        used += 1 + sled_event_payload_words(loaded->events[used]);
    return MIN(used, loaded->count);
}

static void pack_events(struct packer *packer, const struct found_chunk *found)
{
    const struct trace_chunk *chunk = &found->place;
    struct loaded_chunk loaded;

    /* The replay did without an unsound one, so another chunk has its events. */
    if (!chunk->sequence || !chunk_load(packer->trace, chunk, &packer->buffer, &loaded))
        return;

    const size_t size = count_used(&loaded) * sizeof *loaded.events;
    const struct sled_packed_head head = {loaded.head, chunk->kind, .size = (uint32_t)size};

    /* A small buffer is wrapped even if it grows, since it has no checksum of its own. */
    if (size > SLED_CHUNK_MAX_SIZE ||
        !write_wrapped(packer, found, head, loaded.events,
                       chunk->kind == SLED_CHUNK_EVENTS ? chunk->size : SLED_CHUNK_MAX_SIZE))
        copy(packer, found);
}

static void pack_other(struct packer *packer, const struct found_chunk *found)
{
    const uint16_t kind = found->head.kind;
    const uint32_t size = found->head.size - (uint32_t)sizeof found->head;
    const bool is_all_there = found->place.offset + found->head.size <= packer->trace->size;
    uint64_t *body = read_body(packer->trace, found);
    const bool is_sound =
        kind == SLED_CHUNK_PROFILE || kind == SLED_CHUNK_THREAD_TABLE ||
        (is_all_there && sled_chunk_body_check(kind, body, size / 8) == found->head.body_check);

    if (is_sound) {
        if (!write_wrapped(packer, found, (struct sled_packed_head){.kind = kind, .size = size},
                           body, found->head.size))
            write_chunk(packer, found->head, body);
    } else if (is_all_there && trace_records_round(kind) == ROUND_NEVER) {
        /* A later release's kind may have no checksum. */
        write_chunk(packer, found->head, body);
    }
    free(body);
}

static void write_header(const struct packer *packer)
{
    struct sled_packed_header header = {packer->trace->header, packer->size};

    header.trace.size = sizeof header;
    header.trace.features |= SLED_TRACE_FEATURE_PACKED;
    if (fseek(packer->output, 0, SEEK_SET) != 0)
        cli_fail("cannot write the packed trace: %s", strerror(errno));
    fwrite(&header, sizeof header, 1, packer->output);
}

uint64_t packed_trace_write(struct trace *trace, FILE *output)
{
    struct packer packer = {trace, output, sizeof(struct sled_packed_header), {0}};

    /* Zeros until the end, so that a draft which a kill leaves behind is taken for no trace. */
    fwrite(&(struct sled_packed_header){0}, packer.size, 1, output);
    progress_start("packing", trace->size);
    for (struct found_chunk found = {0}; trace_next_chunk(trace, &found);) {
        progress_add(found.head.size);
        if (found.head.kind == SLED_CHUNK_PACKED)
            copy(&packer, &found);
        else if (chunk_kind_has_events(found.place.kind))
            pack_events(&packer, &found);
        else if (found.head.kind != SLED_CHUNK_PADDING)
            pack_other(&packer, &found);
    }
    progress_finish();
    write_header(&packer);
    chunk_buffer_free(&packer.buffer);
    return packer.size;
}
