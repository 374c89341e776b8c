/* mode=flight: a thread's full buffers are copied to slots in the file, in place of older ones. So
   the file is at all times a record of the latest calls, whatever ends the process. A thread begins
   with a small buffer, and gets a large one, which fills less often, if it proves busy. */
#include "recorder/stores/ring.h"

#include "os/lock.h"
#include "os/memory.h"
#include "recorder/file/pool.h"
#include "recorder/file/writer.h"
#include "recorder/stores/history.h"
#include "recorder/stores/hold.h"
#include "recorder/stores/thread_table.h"

#include <sys/mman.h>

enum {
    /* A buffer cannot be taken from its thread, so only this share of the large parts may be
       buffers. Half of those wait for threads that have filled so many small ones. */
    BUFFERS_SHARE = 10,
    BUSY_PARTS = 64,
    /* The budget learns of calls only as their buffer fills, and pays for each new page. */
    BUDGETED_PARTS = 16,
    /* A buffer begins by stating the open calls, and has space for one in so many bytes. */
    BYTES_FOR_OPEN_CALL = 160,
};

static size_t large_buffers; /* under LOCK_STORE */
static bool ring_fits, has_budget;

static void reset(const struct options *options)
{
    holds_reset();
    histories_reset(options);
    thread_table_reset();
    parts_reset(options);
    large_buffers = 0;
    ring_fits = options && options->buffer <= options->max_size;
    has_budget = options && options->budget;
}

static bool deserves_large(const struct log *log)
{
    const size_t small = parts_small()->size, quota = parts_large()->limit / BUFFERS_SHARE;
    const uint64_t recorded = log->history->recorded;

    if (log->history->buffer->pool == parts_large())
        return false;
    if (log->position.depth > small / BYTES_FOR_OPEN_CALL)
        return true;
    /* With min_time, even a busy thread may seldom ask. */
    if ((!recorded || (has_budget && recorded < BUDGETED_PARTS * small)) && !writer_min_ticks())
        return false;
    return large_buffers <= (recorded >= BUSY_PARTS * small ? quota : quota / 2);
}

/* Returns the buffer that it has replaced, or NULL. */
static struct part *enlarge(const struct log *log)
{
    struct part *const outgrown = log->history->buffer;
    struct part *const large =
        deserves_large(log) ? histories_take_part(parts_large(), false) : NULL;

    if (!large)
        return NULL;
    log->history->buffer = large;
    large_buffers++;
    return outgrown;
}

static bool map_buffer(struct log *log, struct part *buffer)
{
    log_drop_buffer(log);
    part_clear(buffer, SLED_CHUNK_BUFFER);
    log->size = (uint32_t)buffer->pool->size;
    if (!pool_map_over(log->window, log->size, buffer->offset))
        return false;
    log->offset = buffer->offset;
    sys_madvise((uintptr_t)log->window, log->size, MADV_RANDOM);
    return true;
}

static bool provide(struct log *log)
{
    if (log->offset && log->size == parts_large()->size)
        return true;
    if (!ring_fits)
        return writer_reach_max_size();
    lock(LOCK_STORE);
    if (!log->offset)
        log->history = history_resume(log);

    struct part *const outgrown = log->history ? enlarge(log) : NULL;

    unlock(LOCK_STORE);
    if (!log->history || ((!log->offset || outgrown) && !map_buffer(log, log->history->buffer)))
        return false;
    if (outgrown) {
        lock(LOCK_STORE);
        part_move(outgrown, PART_FREE);
        unlock(LOCK_STORE);
    }
    return true;
}

/* A batch that was not final comes again, to the same slot if that is large enough. */
static struct part *find_slot(struct history *history, const struct batch *batch)
{
    const size_t size = sizeof(struct buffer) + (batch->count + 1) * sizeof(uint64_t);
    struct part *slot = history->oldest_kept ? history->newest : NULL;

    if (slot && slot->sequence == batch->head->sequence) {
        if (size <= slot->pool->size)
            return slot;
        buffer_withdraw(slot->chunk);
    }
    return history_add_slot(history,
                            batch->final && size <= parts_small()->size ? parts_small()
                                                                        : history->buffer->pool,
                            batch->head->sequence);
}

static bool save(struct log *log, const struct batch *batch)
{
    lock(LOCK_STORE);

    struct part *const slot = find_slot(log->history, batch);

    if (slot)
        slot->end = batch->time;
    if (batch->final)
        log->history->time = batch->time;
    unlock(LOCK_STORE);
    if (!slot)
        return false;
    /* The first time, one system call costs less than a fault for each page. */
    if (!slot->is_begun)
        memory_prepare((uintptr_t)slot->chunk, (uintptr_t)&slot->chunk->events[batch->count]);
    part_clear(slot, SLED_CHUNK_SLOT);
    machine_copy_words(slot->chunk->events, (const uint64_t *)(batch->head + 1), batch->count);
    slot->chunk->events[batch->count] = 0;
    buffer_publish(slot->chunk, *batch->head);
    return true;
}

static void release(struct log *log, uint64_t offset)
{
    (void)offset;
    lock(LOCK_STORE);
    large_buffers -= log->history->buffer->pool != parts_small();
    history_end(log->history);
    unlock(LOCK_STORE);
}

static void name(const struct log *log)
{
    lock(LOCK_STORE);
    if (history_of(log))
        thread_table_set(log->history->name, &log->thread);
    unlock(LOCK_STORE);
}

const struct store ring_store = {
    SLED_TRACE_MODE_FLIGHT, true, true, reset, provide, save, release, name};
