/* Fits lines through a trace's clock points. Whatever they hold, time never runs backwards. */
#include "read/timebase.h"

#include "util/xalloc.h"

#include <stdlib.h>
#include <sys/param.h>

/* Time stops here, 146 years after boot, so that absurd ticks cannot wrap it. */
#define LAST_NS (UINT64_C(1) << 62)

void timebase_add(struct timebase *timebase, struct sled_clock_point point)
{
    if (point.monotonic_ns < LAST_NS)
        *ARRAY_PUSH(&timebase->points) = point;
}

static int by_ticks(const void *left, const void *right)
{
    const struct sled_clock_point *a = left, *b = right;

    return (a->ticks > b->ticks) - (a->ticks < b->ticks);
}

static void keep_rising_points(struct timebase *timebase)
{
    struct sled_clock_point *points = timebase->points.items;
    size_t kept = 1;

    qsort(points, timebase->points.count, sizeof *points, by_ticks);
    for (size_t i = 1; i < timebase->points.count; i++)
        if (points[i].ticks > points[kept - 1].ticks &&
            points[i].monotonic_ns > points[kept - 1].monotonic_ns)
            points[kept++] = points[i];
    timebase->points.count = kept;
}

/* Rounded up, so that a time that is a whole number of nanoseconds comes out as that number. */
static uint64_t rate_between(struct sled_clock_point from, struct sled_clock_point to)
{
    const unsigned __int128 ns = to.monotonic_ns - from.monotonic_ns;
    const uint64_t ticks = to.ticks - from.ticks;

    return (uint64_t)MIN(((ns << TIMEBASE_RATE_SHIFT) + ticks - 1) / ticks, UINT64_MAX);
}

static void extend_back(struct timebase *timebase, uint64_t ticks)
{
    const struct sled_clock_point first = timebase->points.items[0];
    const unsigned __int128 ns =
        (unsigned __int128)(first.ticks - ticks) * timebase->overall_rate >> TIMEBASE_RATE_SHIFT;
    const uint64_t earlier = first.monotonic_ns - (uint64_t)MIN(ns, first.monotonic_ns);

    timebase_add(timebase, (struct sled_clock_point){ticks, earlier});
    keep_rising_points(timebase);
}

bool timebase_finish(struct timebase *timebase, uint64_t start_ticks)
{
    if (!timebase->points.count)
        timebase_add(timebase,
                     (struct sled_clock_point){start_ticks, MIN(start_ticks, LAST_NS - 1)});
    keep_rising_points(timebase);

    const bool has_rate = timebase->points.count > 1;

    timebase->overall_rate = has_rate
                                 ? rate_between(timebase->points.items[0],
                                                timebase->points.items[timebase->points.count - 1])
                                 : UINT64_C(1) << TIMEBASE_RATE_SHIFT;
    if (start_ticks < timebase->points.items[0].ticks)
        extend_back(timebase, start_ticks);
    return has_rate;
}

static struct timebase_line line_past_the_points(const struct timebase *timebase, uint64_t ticks)
{
    const struct sled_clock_point from = timebase->points.items[timebase->points.count - 1];
    const unsigned __int128 remaining_ns = LAST_NS - from.monotonic_ns;
    const unsigned __int128 reach =
        from.ticks + (remaining_ns << TIMEBASE_RATE_SHIFT) / timebase->overall_rate;

    if (ticks > reach)
        return (struct timebase_line){ticks, UINT64_MAX, LAST_NS, 0};
    return (struct timebase_line){from.ticks, (uint64_t)MIN(reach, UINT64_MAX), from.monotonic_ns,
                                  timebase->overall_rate};
}

struct timebase_line timebase_line_at(const struct timebase *timebase, uint64_t ticks)
{
    const struct sled_clock_point *points = timebase->points.items;
    size_t low = 0, high = timebase->points.count;

    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;

        if (points[middle].ticks <= ticks)
            low = middle;
        else
            high = middle;
    }
    if (high == timebase->points.count)
        return line_past_the_points(timebase, ticks);

    struct timebase_line line = {points[low].ticks, points[high].ticks - 1,
                                 points[low].monotonic_ns, rate_between(points[low], points[high])};

    /* Over a very long piece, the rounding would carry the line past its end point. */
    if (timebase_line_ns(&line, line.last) > points[high].monotonic_ns)
        line.rate--;
    return line;
}

uint64_t timebase_ns(const struct timebase *timebase, uint64_t ticks)
{
    const struct timebase_line line = timebase_line_at(timebase, ticks);

    return timebase_line_ns(&line, ticks);
}
