/* The clock that stamps events. */
#ifndef SLED_OS_CLOCK_H
#define SLED_OS_CLOCK_H

#include "os/system.h"
#include "common/abi/trace.h"

#include <time.h>

extern enum sled_trace_clock clock_kind;

/* Finds the vDSO. Uses the loader, so call it with no lock held. */
void clock_init(void);

/* Takes the processor's counter if allowed, invariant and trusted by the kernel. */
void clock_choose(bool allow_counter);

uint64_t clock_monotonic(void);
uint64_t clock_read(clockid_t clock);
struct sled_clock_point clock_point(void);
/* At a quarter of the cost, and good to half a microsecond. */
struct sled_clock_point clock_rough_point(void);

/* Measures the rate for the two below, from `start` until now, waiting if that is too short to tell
   it to about 0.1%. Returns now. */
struct sled_clock_point clock_calibrate(struct sled_clock_point start);
uint64_t clock_ticks_to_ns(uint64_t ticks);
uint64_t clock_ns_to_ticks(uint64_t ns);

static inline uint64_t clock_ticks(void)
{
    return clock_kind == SLED_CLOCK_COUNTER ? machine_counter() : clock_monotonic();
}

#endif
