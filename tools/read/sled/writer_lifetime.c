/* Weighs the witnesses of a writer's life: its clock points, `sledtrace record`, and its lock. */
#include "read/sled/writer_lifetime.h"

#include "util/clock.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* No time of a timebase is later, so a later one is damage. */
#define LATEST_NS (UINT64_C(1) << 62)

struct moment lifetime_now(void)
{
    return (struct moment){clock_ns(CLOCK_MONOTONIC), clock_ns(CLOCK_REALTIME)};
}

static bool is_of_this_boot(const struct trace *trace)
{
    char boot[sizeof trace->header.boot] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");

    if (!file)
        return false;

    const bool is_read = fgets(boot, sizeof boot, file) != NULL;

    fclose(file);
    return is_read && memcmp(boot, trace->header.boot, sizeof boot) == 0;
}

/* A time namespace can put this process's CLOCK_MONOTONIC ahead of the writer's, so the time of day
   must agree that the trace is so old. */
static uint64_t on_writers_clock(const struct trace *trace, struct moment moment)
{
    const uint64_t age =
        moment.realtime_ns - MIN(moment.realtime_ns, trace->header.start_realtime_ns);

    return MIN(moment.monotonic_ns, trace->start_ns + age);
}

void lifetime_settle(struct trace *trace, struct moment before)
{
    const struct timebase *timebase = &trace->timebase;
    uint64_t witnessed = trace->header.alive_ns < LATEST_NS ? trace->header.alive_ns : 0;

    trace->has_known_end = true;
    if (trace->header.ending != SLED_ENDING_NONE)
        return;
    if (trace->running && is_of_this_boot(trace))
        witnessed = on_writers_clock(trace, before);
    trace->has_known_end = witnessed > trace->start_ns;
    trace->alive_ns =
        MAX(witnessed, timebase->points.items[timebase->points.count - 1].monotonic_ns);
}
