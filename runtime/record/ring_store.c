/* mode=flight: a thread's full buffers are copied round a ring of slots, which follows its buffer
   in the file. So the file is at all times a record of the latest calls, whatever ends the process.
   A thread that ends leaves its ring to the next, and its calls stay there until overwritten. */
#include "record/store.h"

#include "base/memory.h"
#include "base/process.h"
#include "record/writer.h"

enum {
    FEWEST_PARTS = 8,
    SMALLEST_PART = 8 << 10, /* so that the longest event fits after all that is carried over */
};

struct ring {
    struct ring *next;
    struct ring *next_free;
    unsigned char *parts; /* the buffer, then the slots */
    uint64_t offset;
    size_t slot; /* the next to be written, from 1 */
};

/* The lists are under LOCK_STORE. */
static struct {
    struct ring *all;
    struct ring *free;
    size_t part_size;
    size_t part_count;
} rings;

static void reset(const struct options *options)
{
    for (struct ring *next; rings.all; rings.all = next) {
        next = rings.all->next;
        memory_unmap(rings.all->parts, rings.part_size * rings.part_count);
        memory_free(rings.all, sizeof *rings.all);
    }
    rings.free = NULL;
    if (!options)
        return;
    for (rings.part_size = LOG_SMALL_WINDOW_SIZE; rings.part_size > page_size &&
                                                  rings.part_size > SMALLEST_PART &&
                                                  rings.part_size * FEWEST_PARTS > options->buffer;)
        rings.part_size /= 2;
    /* The buffer is often nearly empty, so it does not count. */
    rings.part_count = 1 + (options->buffer + rings.part_size - 1) / rings.part_size;
}

static struct buffer *part_of(const struct ring *ring, size_t index)
{
    return (struct buffer *)(ring->parts + index * rings.part_size);
}

static struct ring *make_ring(void)
{
    struct ring *ring = memory_allocate(sizeof *ring);

    if (!ring) {
        writer_out_of_memory();
        return NULL;
    }
    ring->parts = writer_add_region(rings.part_size * rings.part_count, &ring->offset);
    if (!ring->parts) {
        memory_free(ring, sizeof *ring);
        return NULL;
    }
    for (size_t i = rings.part_count; i--;)
        part_of(ring, i)->chunk =
            sled_chunk_head(i ? SLED_CHUNK_SLOT : SLED_CHUNK_BUFFER, (uint32_t)rings.part_size, 0);
    ring->slot = 1;
    lock(LOCK_STORE);
    ring->next = rings.all;
    __atomic_store_n(&rings.all, ring, __ATOMIC_RELEASE);
    unlock(LOCK_STORE);
    return ring;
}

static bool provide(struct log *log)
{
    if (log->offset)
        return true;
    lock(LOCK_STORE);
    log->ring = rings.free;
    if (log->ring)
        rings.free = log->ring->next_free;
    unlock(LOCK_STORE);
    if (!log->ring && !(log->ring = make_ring()))
        return false;
    log->size = (uint32_t)rings.part_size;
    log->offset = log->ring->offset;
    return writer_map_over(log->window, log->size, log->offset);
}

static bool save(struct log *log, const struct batch *batch)
{
    struct ring *ring = log->ring;
    struct buffer *slot = part_of(ring, ring->slot);

    buffer_withdraw(slot);
    machine_copy_words(slot->events, (const uint64_t *)(batch->head + 1), batch->count);
    slot->events[batch->count] = 0;
    buffer_publish(slot, *batch->head);
    if (batch->final && ++ring->slot == rings.part_count)
        ring->slot = 1;
    return true;
}

static void release(struct log *log, uint64_t offset)
{
    (void)offset;
    lock(LOCK_STORE);
    log->ring->next_free = rings.free;
    rings.free = log->ring;
    unlock(LOCK_STORE);
}

const struct store ring_store = {SLED_TRACE_MODE_FLIGHT, true, true, reset, provide, save, release};
