/* Hands out buffers, and keeps those of ended threads for new ones. */
#include "recorder/file/pool.h"

#include "os/memory.h"
#include "os/lock.h"
#include "recorder/file/file.h"

#include <string.h>

struct free_buffer {
    struct free_buffer *next;
    uint64_t offset;
};

/* By the logarithm of their size, under LOCK_WRITER. */
static struct free_buffer *free_buffers[32];

void pool_reset(void)
{
    memset(free_buffers, 0, sizeof free_buffers);
}

/* Written out now, so that a full disk is an error here and not a SIGBUS later. */
static uint64_t append_buffer(struct sled_chunk *window, size_t size)
{
    if (!file_pad_to_page())
        return 0;
    *window = sled_chunk_head(SLED_CHUNK_BUFFER, (uint32_t)size, 0);
    return file_append(window, size, NULL, 0) ? trace_file.size - size : 0;
}

uint64_t pool_take(struct sled_chunk *window, size_t size)
{
    struct free_buffer **list = &free_buffers[__builtin_ctzl(size)];
    lock(LOCK_WRITER);

    struct free_buffer *reused = *list;
    uint64_t offset = reused ? reused->offset : append_buffer(window, size);

    if (reused) {
        *list = reused->next;
        memory_free(reused, sizeof *reused);
    }
    if (!trace_file.writable || !file_map(window, size, offset))
        offset = 0;
    unlock(LOCK_WRITER);
    return offset;
}

void pool_give_back(uint64_t offset, size_t size)
{
    struct free_buffer **list = &free_buffers[__builtin_ctzl(size)];
    struct free_buffer *buffer = memory_allocate(sizeof *buffer);

    if (!buffer)
        return;
    lock(LOCK_WRITER);
    *buffer = (struct free_buffer){*list, offset};
    *list = buffer;
    unlock(LOCK_WRITER);
}

void *pool_add_region(size_t size, uint64_t *offset)
{
    lock(LOCK_WRITER);

    void *const region = file_pad_to_page() && file_append_zeros(size)
                             ? file_map(NULL, size, trace_file.size - size)
                             : NULL;

    *offset = trace_file.size - size;
    unlock(LOCK_WRITER);
    return region;
}

bool pool_map_over(void *window, size_t size, uint64_t offset)
{
    lock(LOCK_WRITER);

    const bool mapped = trace_file.writable && file_map(window, size, offset);

    unlock(LOCK_WRITER);
    return mapped;
}
