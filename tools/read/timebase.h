/* Turns one trace's ticks into CLOCK_MONOTONIC nanoseconds, along lines through its clock points.
 */
#ifndef SLED_TOOLS_TIMEBASE_H
#define SLED_TOOLS_TIMEBASE_H

#include "common/abi/trace.h"
#include "util/xalloc.h"

#define TIMEBASE_RATE_SHIFT 48

struct timebase {
    ARRAY(struct sled_clock_point) points;
    uint64_t overall_rate;
};

/* One straight piece, for the ticks from `first` to `last`. */
struct timebase_line {
    uint64_t first, last;
    uint64_t first_ns;
    uint64_t rate; /* nanoseconds a tick, shifted left by TIMEBASE_RATE_SHIFT */
};

void timebase_add(struct timebase *timebase, struct sled_clock_point point);

/* Call once, after the last point. Returns false if the points give no rate; a tick then counts
   as a nanosecond. */
bool timebase_finish(struct timebase *timebase, uint64_t start_ticks);

/* `ticks` must not be before the start. */
struct timebase_line timebase_line_at(const struct timebase *timebase, uint64_t ticks);

static inline uint64_t timebase_line_ns(const struct timebase_line *line, uint64_t ticks)
{
    const unsigned __int128 scaled = (unsigned __int128)(ticks - line->first) * line->rate;

    return line->first_ns + (uint64_t)(scaled >> TIMEBASE_RATE_SHIFT);
}

uint64_t timebase_ns(const struct timebase *timebase, uint64_t ticks);

#endif
