/* mode=trace: every buffer is appended to the file. */
#include "recorder/store.h"

#include "os/system.h"
#include "recorder/file/writer.h"

enum {
    GROWTH = 8,
    SHALLOW = 16, /* a page has room to state this many open calls */
};

static size_t largest_buffer;

bool store_provide_growing(struct log *log, size_t largest)
{
    const uint64_t outgrown = log->offset;
    const size_t size = outgrown                        ? (size_t)log->size * GROWTH
                        : log->position.depth > SHALLOW ? largest
                                                        : page_size;

    if (outgrown && log->size >= largest)
        return true;
    log_drop_buffer(log);
    if (outgrown)
        writer_return_buffer(outgrown, log->size);
    log->size = (uint32_t)(size < largest ? size : largest);
    log->offset = writer_take_buffer(&log->window->chunk, log->size);
    return log->offset != 0;
}

static void reset(const struct options *options)
{
    largest_buffer = options && options->min_time ? LOG_SMALL_WINDOW_SIZE : LOG_WINDOW_SIZE;
}

static bool provide(struct log *log)
{
    return store_provide_growing(log, largest_buffer);
}

static bool save(struct log *log, const struct batch *batch)
{
    (void)log;
    return writer_append(SLED_CHUNK_EVENTS, batch->head,
                         sizeof *batch->head + batch->count * sizeof(uint64_t));
}

static void release(struct log *log, uint64_t offset)
{
    writer_return_buffer(offset, log->size);
}

const struct store file_store = {SLED_TRACE_MODE_TRACE, .reset = reset, .provide = provide,
                                 .save = save, .release = release};
