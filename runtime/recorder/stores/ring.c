/* mode=flight: a thread's full buffers are copied round a ring of slots, which follows its buffer
   in the file. So the file is at all times a record of the latest calls, whatever ends the process.
   A thread that ends leaves its ring to the next, and its calls stay there until overwritten. */
#include "recorder/stores/ring.h"

#include "os/memory.h"
#include "os/lock.h"
#include "recorder/log/store.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"

#include <string.h>
#include <sys/mman.h>

enum {
    FEWEST_PARTS = 8,
    SMALLEST_PART = 8 << 10, /* so that the longest event fits after all that is carried over */
};

struct milestone {
    uint64_t sequence;
    uint64_t time;
};

struct ring {
    struct ring *next;
    struct ring *next_free;
    unsigned char *parts; /* the buffer, then the slots */
    uint64_t offset;
    size_t slot; /* the next to be written, from 1 */
    struct ring_hold *holds;
    /* The latest buffer whose sequence has each number of trailing zeros. They lie ever further
       back, and so tell roughly how much a call of any length has recorded. */
    struct milestone milestones[32];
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
        while (rings.all->holds)
            ring_let_go(rings.all->holds);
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
    ring->parts = pool_add_region(rings.part_size * rings.part_count, &ring->offset);
    if (!ring->parts) {
        memory_free(ring, sizeof *ring);
        return NULL;
    }
    /* Reading ahead would stall the thread to fill the whole ring with zeros. */
    sys_madvise((uintptr_t)ring->parts, rings.part_size * rings.part_count, MADV_RANDOM);
    for (size_t i = rings.part_count - 1; i; i--)
        chunk_begin(&part_of(ring, i)->chunk, SLED_CHUNK_SLOT, (uint32_t)rings.part_size);
    /* Pairs with count_slots: a snapshot that finds the buffer finds all its slots. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
    chunk_begin(&part_of(ring, 0)->chunk, SLED_CHUNK_BUFFER, (uint32_t)rings.part_size);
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
    memset(log->ring->milestones, 0, sizeof log->ring->milestones);
    log->size = (uint32_t)rings.part_size;
    log->offset = log->ring->offset;
    if (!pool_map_over(log->window, log->size, log->offset))
        return false;
    sys_madvise((uintptr_t)log->window, log->size, MADV_RANDOM);
    return true;
}

struct ring_hold *ring_hold(const struct log *log, uint64_t begin)
{
    struct ring *ring = log->ring;
    uint64_t first = 1;

    for (const struct milestone *at = ring->milestones;
         at < ring->milestones + SLED_COUNT(ring->milestones); at++)
        if (at->time <= begin && at->sequence > first && at->sequence <= log->sequence)
            first = at->sequence;

    const uint64_t span = log->sequence - first + 1;
    const size_t size = sizeof(struct ring_hold) +
                        (span < rings.part_count ? span : rings.part_count) * rings.part_size;
    struct ring_hold *hold = memory_map(size);

    if (!hold)
        return NULL;
    *hold = (struct ring_hold){.ring = ring,
                               .offset = ring->offset,
                               .thread = log->thread.thread,
                               .first = first,
                               .last = log->sequence,
                               .part_size = rings.part_size,
                               .slots = rings.part_count - 1,
                               .size = size};
    lock(LOCK_STORE);
    hold->next = ring->holds;
    __atomic_store_n(&ring->holds, hold, __ATOMIC_RELEASE);
    unlock(LOCK_STORE);
    return hold;
}

void ring_let_go(struct ring_hold *hold)
{
    struct ring_hold **link = &hold->ring->holds;

    lock(LOCK_STORE);
    while (*link != hold)
        link = &(*link)->next;
    __atomic_store_n(link, hold->next, __ATOMIC_RELEASE);
    unlock(LOCK_STORE);
    memory_unmap(hold, hold->size);
}

static void set_aside(const struct ring *ring, const struct buffer *slot)
{
    lock(LOCK_STORE);
    for (struct ring_hold *hold = ring->holds; hold; hold = hold->next) {
        if (slot->head.thread == hold->thread && slot->head.sequence >= hold->first &&
            slot->head.sequence <= hold->last &&
            sizeof *hold + (hold->count + 1) * hold->part_size <= hold->size) {
            memcpy(ring_held_part(hold, hold->count), slot, hold->part_size);
            __atomic_store_n(&hold->count, hold->count + 1, __ATOMIC_RELEASE);
        }
    }
    unlock(LOCK_STORE);
}

static bool save(struct log *log, const struct batch *batch)
{
    struct ring *ring = log->ring;
    struct buffer *slot = part_of(ring, ring->slot);

    /* A slot that only gains events loses none. */
    if (__atomic_load_n(&ring->holds, __ATOMIC_ACQUIRE) &&
        (slot->head.thread != batch->head->thread || slot->head.sequence != batch->head->sequence))
        set_aside(ring, slot);
    /* On the first lap, one system call costs less than a fault for each page. */
    if (!slot->head.thread)
        memory_prepare((uintptr_t)slot, (uintptr_t)&slot->events[batch->count]);
    buffer_withdraw(slot);
    machine_copy_words(slot->events, (const uint64_t *)(batch->head + 1), batch->count);
    slot->events[batch->count] = 0;
    buffer_publish(slot, *batch->head);
    ring->milestones[__builtin_ctzll(batch->head->sequence | 1U << 31)] =
        (struct milestone){batch->head->sequence, ring_part_start(batch->head, slot->events[0])};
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
