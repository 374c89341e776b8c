/* Grows the file by extents, each a run of parts of one size. They are never given back, and grow
   with their pool so as to be few. */
#include "recorder/stores/parts.h"

#include "os/extremes.h"
#include "os/memory.h"
#include "os/system.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"

#include <sys/mman.h>

enum {
    FEWEST_PARTS = 8,
    SMALLEST_PART = 8 << 10, /* so that the longest event fits after all that is carried over */
    SMALL_PART = 16 << 10,
    SMALLEST_EXTENT = (FEWEST_PARTS + 1) * SMALLEST_PART,
    GROWTH_SHARE = 8,
    /* The pools get this share of max_size; or up to half, to hold so many whole rings. */
    USUAL_SHARE = 8,
    WHOLE_RINGS = 32,
    LARGE_EIGHTHS = 5,
    SPARE_PARTS = 4,
};

struct extent {
    struct extent *next;
    size_t size;
    size_t count;
    struct part parts[];
};

static struct extent *extents;
static struct part_pool small, large;

struct part_pool *parts_small(void)
{
    return &small;
}

struct part_pool *parts_large(void)
{
    return large.size ? &large : &small;
}

static void init_pool(struct part_pool *pool, size_t size, uint64_t bytes)
{
    *pool = (struct part_pool){size, .limit = size ? bytes / size : 0};
    for (size_t state = 0; state < PART_STATES; state++)
        queue_init(&pool->queues[state]);
}

static size_t largest_part(uint64_t buffer)
{
    size_t size = LOG_SMALL_WINDOW_SIZE;

    while (size > page_size && size > SMALLEST_PART && size * FEWEST_PARTS > buffer)
        size /= 2;
    return size;
}

/* Whoever gives `buffer` means it for every thread. The other half is for snapshots. */
static uint64_t shared_space(const struct options *options)
{
    const uint64_t half = options->max_size / 2;

    if (options->given >> OPTION_INDEX_buffer & 1)
        return half;
    return most(options->max_size / USUAL_SHARE, least(WHOLE_RINGS * options->buffer, half));
}

static void init_pools(const struct options *options)
{
    const size_t large_size = largest_part(options->buffer);
    const size_t small_size = least(most(SMALL_PART, page_size), large_size);
    const uint64_t ring = options->buffer + SPARE_PARTS * large_size;
    const uint64_t all = shared_space(options);
    const uint64_t large_bytes = all / 8 * LARGE_EIGHTHS;
    const bool are_one = small_size == large_size;

    init_pool(&small, small_size, are_one ? most(all, ring) : all - large_bytes);
    init_pool(&large, are_one ? 0 : large_size, most(large_bytes, ring));
}

static size_t extent_bytes(size_t count)
{
    return sizeof(struct extent) + count * sizeof(struct part);
}

void parts_reset(const struct options *options)
{
    for (struct extent *next; extents; extents = next) {
        next = extents->next;
        memory_unmap(extents->parts[0].chunk, extents->size);
        memory_free(extents, extent_bytes(extents->count));
    }
    if (options)
        init_pools(options);
}

void part_move(struct part *part, enum part_state state)
{
    struct part_pool *const pool = part->pool;

    if (queue_leave(&part->link))
        pool->counts[part->state]--;
    part->state = state;
    if (state == PART_IN_USE)
        return;
    queue_add(&pool->queues[state], &part->link);
    pool->counts[state]++;
}

static bool add_extent(struct part_pool *pool, size_t count)
{
    struct extent *extent = memory_allocate(extent_bytes(count));
    uint64_t offset = 0;
    char *const region = extent ? pool_add_region(count * pool->size, &offset) : NULL;

    if (!extent)
        writer_out_of_memory();
    if (!region) {
        memory_free(extent, extent_bytes(count));
        return false;
    }
    /* Reading ahead would stall the thread to fill it all with zeros. */
    sys_madvise((uintptr_t)region, count * pool->size, MADV_RANDOM);
    *extent = (struct extent){extents, count * pool->size, count};
    for (size_t i = count; i--;) {
        extent->parts[i] = (struct part){.pool = pool,
                                         .chunk = (struct buffer *)(region + i * pool->size),
                                         .offset = offset + i * pool->size};
        part_move(&extent->parts[i], PART_FREE);
    }
    pool->count += count;
    /* A forked child walks the list, whatever its parent's other threads were doing. */
    __atomic_store_n(&extents, extent, __ATOMIC_RELEASE);
    return true;
}

static size_t next_count(const struct part_pool *pool)
{
    return least(most(SMALLEST_EXTENT / pool->size, pool->count / GROWTH_SHARE),
                 writer_room() / pool->size);
}

bool parts_grow(struct part_pool *pool)
{
    const size_t count =
        pool->count < pool->limit ? least(next_count(pool), pool->limit - pool->count) : 0;

    return count && add_extent(pool, count);
}

bool parts_force_growth(struct part_pool *pool)
{
    return add_extent(pool, most(next_count(pool), 1));
}

size_t parts_extent_at(uint64_t offset)
{
    if (offset % page_size)
        return 0;
    for (const struct extent *at = __atomic_load_n(&extents, __ATOMIC_ACQUIRE); at; at = at->next)
        if (at->parts[0].offset == offset)
            return at->size;
    return 0;
}

void part_clear(struct part *part, enum sled_chunk_kind kind)
{
    if (!part->is_begun)
        chunk_begin(&part->chunk->chunk, kind, (uint32_t)part->pool->size);
    part->is_begun = true;
    buffer_withdraw(part->chunk);
    if (part->chunk->chunk.kind != kind)
        chunk_change_kind(&part->chunk->chunk, kind);
}
