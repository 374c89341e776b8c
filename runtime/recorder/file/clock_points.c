/* Decides when the next clock point is due. */
#include "recorder/file/clock_points.h"

#include "os/clock.h"
#include "os/lock.h"
#include "recorder/file/file.h"

static uint64_t next_clock_point;

/* Points come ever further apart, up to about a second. */
bool clock_points_append(struct sled_clock_point point)
{
    const struct sled_chunk head = file_chunk_head(SLED_CHUNK_CLOCK, &point, sizeof point);

    if (!file_append(&head, sizeof head, &point, sizeof point))
        return false;

    const uint64_t wait = 8 * (point.ticks - trace_file.header->start_ticks);

    next_clock_point = point.ticks + (wait < UINT32_MAX ? wait : UINT32_MAX);
    return true;
}

bool clock_points_keep(uint64_t ticks)
{
    if (ticks < __atomic_load_n(&next_clock_point, __ATOMIC_RELAXED))
        return true;
    lock(LOCK_WRITER);

    const bool written = ticks < next_clock_point || clock_points_append(clock_point());

    unlock(LOCK_WRITER);
    return written;
}
