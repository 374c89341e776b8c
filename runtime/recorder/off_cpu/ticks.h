/* Time off the processor, in ticks of the trace's clock. */
#ifndef SLED_RECORDER_OFF_CPU_TICKS_H
#define SLED_RECORDER_OFF_CPU_TICKS_H

#include "os/clock.h"

/* The payload of an OFF_CPU event. */
struct off_ticks {
    uint64_t waiting, preempted, unclassified, unplaced;
};

static inline uint64_t least_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t excess_over(uint64_t value, uint64_t base)
{
    return value > base ? value - base : 0;
}

/* The share `part` / `whole` of `value`, and at most all of it. */
static inline uint64_t share_of(uint64_t value, uint64_t part, uint64_t whole)
{
    if (part >= whole)
        return value;
    for (; whole >> 32; whole >>= 1)
        part >>= 1;
    return value / whole * part + value % whole * part / whole;
}

/* Goes by the rate between two points, since the calibrated one would be 10 ms out in 10 s. */
static inline uint64_t ticks_between(struct sled_clock_point from, struct sled_clock_point to,
                                     uint64_t ns)
{
    return share_of(excess_over(to.ticks, from.ticks), ns, to.monotonic_ns - from.monotonic_ns);
}

#endif
