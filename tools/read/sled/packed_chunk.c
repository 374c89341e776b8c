/* A program's events repeat, but their times are noise. Kept apart, the first shrink to almost
   nothing, and the second to their entropy. */
#include "read/sled/packed_chunk.h"

#include "util/cli.h"
#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

enum {
    EVENTS_LEVEL = 1, /* higher ones find false matches in the times, and gain 2% */
    OTHER_LEVEL = 6,
    FLUSHES_SIZE = 256,
};

static void *require(void *context)
{
    if (!context)
        cli_fail("out of memory");
    return context;
}

/* Valid until the next call. */
static uint8_t *space_for_runs(size_t size)
{
    static uint8_t *runs;
    static size_t capacity;

    return runs = xalloc_grow(runs, &capacity, size + 1, 1);
}

static void split(uint8_t *runs, const uint64_t *words, size_t count)
{
    uint32_t previous = 0;

    for (size_t i = 0; i < count; previous = (uint32_t)words[i++]) {
        const uint32_t high = (uint32_t)(words[i] >> 32), elapsed = (uint32_t)words[i] - previous;

        memcpy(runs + i * sizeof high, &high, sizeof high);
#pragma GCC unroll 4
        for (size_t byte = 0; byte < sizeof elapsed; byte++)
            runs[(sizeof high + byte) * count + i] = (uint8_t)(elapsed >> 8 * byte);
    }
}

/* Joins `length` words from the `first`, and returns the low half of the last. */
static inline uint32_t join_some(uint64_t *words, const uint8_t *runs, size_t count, size_t first,
                                 size_t length, uint32_t low)
{
    const uint8_t *bytes = runs + sizeof low * count + first;
    uint32_t elapsed[16];

    for (size_t i = 0; i < length; i++)
        elapsed[i] = (uint32_t)(uint16_t)(bytes[i] | bytes[count + i] << 8) |
                     (uint32_t)(uint16_t)(bytes[2 * count + i] | bytes[3 * count + i] << 8) << 16;
#pragma GCC unroll 16
    for (size_t i = 0; i < length; i++) {
        low += elapsed[i];
        memcpy(&words[first + i], &low, sizeof low);
        memcpy((char *)&words[first + i] + sizeof low, runs + (first + i) * sizeof low, sizeof low);
    }
    return low;
}

/* In steps of a fixed length, which compilers can give to vector registers. */
static void join(uint64_t *words, const uint8_t *runs, size_t count)
{
    uint32_t low = 0;
    size_t done = 0;

    for (; count - done >= 16; done += 16)
        low = join_some(words, runs, count, done, 16, low);
    for (; done < count; done++)
        low = join_some(words, runs, count, done, 1, low);
}

bool packed_head_is_valid(const struct sled_packed_head *head, size_t chunk_size)
{
    const size_t heads = sizeof(struct sled_chunk) + sizeof *head;

    return chunk_size >= heads && head->frame_size <= chunk_size - heads &&
           head->check == sled_packed_head_check(head) && head->kind != SLED_CHUNK_PACKED &&
           head->kind != SLED_CHUNK_COMPACT && head->size % sizeof(uint64_t) == 0 &&
           head->size <= SLED_CHUNK_MAX_SIZE && head->size <= chunk_size * SLED_PACKED_MOST_RATIO;
}

static void compress_run(ZSTD_CCtx *context, ZSTD_outBuffer *frame, const void *run, size_t size,
                         ZSTD_EndDirective ending)
{
    const size_t left =
        ZSTD_compressStream2(context, frame, &(ZSTD_inBuffer){run, size, 0}, ending);

    if (left)
        cli_fail("cannot compress: %s", ZSTD_getErrorName(left));
}

static void compress(ZSTD_outBuffer *frame, const uint64_t *contents, size_t size, bool are_events)
{
    static ZSTD_CCtx *context;
    const size_t count = size / sizeof *contents;

    context = context ? context : require(ZSTD_createCCtx());
    ZSTD_CCtx_reset(context, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel,
                           are_events ? EVENTS_LEVEL : OTHER_LEVEL);
    ZSTD_CCtx_setPledgedSrcSize(context, size);
    if (!are_events) {
        compress_run(context, frame, contents, size, ZSTD_e_end);
        return;
    }

    uint8_t *runs = space_for_runs(size);

    split(runs, contents, count);
    /* A flush ends a block, so that the next run has a code of its own. */
    compress_run(context, frame, runs, 4 * count, ZSTD_e_flush);
    compress_run(context, frame, runs + 4 * count, count, ZSTD_e_flush);
    compress_run(context, frame, runs + 5 * count, 3 * count, ZSTD_e_end);
}

uint64_t *packed_chunk_wrap(struct sled_packed_head head, const uint64_t *contents, size_t *size)
{
    const size_t room = ZSTD_compressBound(head.size) + FLUSHES_SIZE;
    uint64_t *body = xalloc_zeroed((sizeof head + room) / sizeof *body + 1, sizeof *body);
    ZSTD_outBuffer frame = {(char *)body + sizeof head, room, 0};

    compress(&frame, contents, head.size, chunk_kind_has_events(head.kind));
    head.check = sled_packed_head_check(&head);
    head.frame_size = frame.pos;
    memcpy(body, &head, sizeof head);
    *size = roundup(MAX(sizeof head + frame.pos, head.size / SLED_PACKED_MOST_RATIO), sizeof *body);
    memset((char *)frame.dst + frame.pos, 0, *size - sizeof head - frame.pos);
    return body;
}

bool packed_chunk_unwrap(const uint64_t *body, uint64_t *contents)
{
    static ZSTD_DCtx *context;
    struct sled_packed_head head;

    memcpy(&head, body, sizeof head);
    context = context ? context : require(ZSTD_createDCtx());

    void *to = chunk_kind_has_events(head.kind) ? space_for_runs(head.size) : (void *)contents;

    if (ZSTD_decompressDCtx(context, to, head.size, (const char *)body + sizeof head,
                            head.frame_size) != head.size)
        return false;
    if (to != contents)
        join(contents, to, head.size / sizeof *contents);
    return true;
}
