/* Chooses the size of a thread's next buffer. */
#include "recorder/stores/growing.h"

#include "os/system.h"
#include "recorder/file/pool.h"

enum {
    GROWTH = 8,
    SHALLOW = 16, /* a page has space to state this many open calls */
};

bool growing_provide(struct log *log, size_t largest)
{
    const uint64_t outgrown = log->offset;
    const size_t size = outgrown                        ? (size_t)log->size * GROWTH
                        : log->position.depth > SHALLOW ? largest
                                                        : page_size;

    if (outgrown && log->size >= largest)
        return true;
    log_drop_buffer(log);
    if (outgrown)
        pool_give_back(outgrown, log->size);
    log->size = (uint32_t)(size < largest ? size : largest);
    log->offset = pool_take(&log->window->chunk, log->size);
    return log->offset != 0;
}
