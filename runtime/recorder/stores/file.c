/* mode=trace: every buffer is appended to the file. */
#include "recorder/stores/file.h"

#include "recorder/file/pool.h"
#include "recorder/file/writer.h"
#include "recorder/stores/compaction.h"
#include "recorder/stores/growing.h"

static size_t largest_buffer;

static void reset(const struct options *options)
{
    largest_buffer = options && options->min_time ? LOG_SMALL_WINDOW_SIZE : LOG_WINDOW_SIZE;
}

static bool provide(struct log *log)
{
    return growing_provide(log, largest_buffer);
}

static bool save(struct log *log, const struct batch *batch)
{
    uint64_t body[compaction_space(batch->count)]; /* most of a job's stack, at worst */
    const size_t size = compaction_write(body, batch->head, batch->count);

    (void)log;
    if (size)
        return writer_append(SLED_CHUNK_COMPACT, body, size);
    return writer_append(SLED_CHUNK_EVENTS, batch->head,
                         sizeof *batch->head + batch->count * sizeof(uint64_t));
}

static void release(struct log *log, uint64_t offset)
{
    pool_give_back(offset, log->size);
}

const struct store file_store = {SLED_TRACE_MODE_TRACE, .reset = reset, .provide = provide,
                                 .save = save, .release = release};
