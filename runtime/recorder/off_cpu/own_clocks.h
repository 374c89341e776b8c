/* Time off the processor by a thread's own clocks: what has passed, less what it has run. They tell
   how much there was between two readings, but not when. So they are read at the end of each long
   gap between two events, and regularly besides, to keep earlier time out of such a gap. */
#ifndef SLED_RECORDER_OFF_CPU_OWN_CLOCKS_H
#define SLED_RECORDER_OFF_CPU_OWN_CLOCKS_H

#include "recorder/off_cpu/ticks.h"

struct own_clocks {
    uint64_t ran_ns;
    uint64_t sleeps, preemptions; /* the kernel's counts of switches */
    uint64_t long_gap;            /* in ticks, as are the rest */
    uint64_t period_end;
    uint64_t unplaced, barely_placed; /* in this period */
};

/* All of these are for the calling thread. */
void own_clocks_start(struct own_clocks *clocks, struct sled_clock_point *point);

/* Adds to `off` what came after the event at `since`, and moves `*point` on to now. False if some
   of what it calls waiting is known to have been preempted. */
bool own_clocks_read(struct own_clocks *clocks, struct sled_clock_point *point, uint64_t since,
                     struct off_ticks *off);

#endif
