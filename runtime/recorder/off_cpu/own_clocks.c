/* A reading costs about a microsecond, so a gap counts as long by how short the thread's waits have
   lately been. */
#include "recorder/off_cpu/own_clocks.h"

enum {
    PERIOD_NS = 400000,
    LEAST_GAP_NS = 2000,
    MOST_GAP_NS = 64000,
    NOISE_NS = 1000, /* the two clocks are not read at one moment */
    MATERIAL_SHARE = 50,
};

/* False if the kernel does not say. */
static bool count_switches(struct own_clocks *clocks)
{
    struct rusage usage = {0};

    if (sys_getrusage(RUSAGE_THREAD, &usage) < 0)
        return false;
    clocks->sleeps = (uint64_t)usage.ru_nvcsw;
    clocks->preemptions = (uint64_t)usage.ru_nivcsw;
    return true;
}

void own_clocks_start(struct own_clocks *clocks, struct sled_clock_point *point)
{
    *clocks = (struct own_clocks){.long_gap = clock_ns_to_ticks(LEAST_GAP_NS)};
    count_switches(clocks);
    *point = clock_rough_point();
    clocks->ran_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    clocks->period_end = point->ticks + clock_ns_to_ticks(PERIOD_NS);
}

static void end_period(struct own_clocks *clocks, uint64_t now)
{
    const uint64_t period = clock_ns_to_ticks(PERIOD_NS), least = clock_ns_to_ticks(LEAST_GAP_NS);

    if (clocks->unplaced > period / MATERIAL_SHARE)
        clocks->long_gap = least;
    else if (clocks->unplaced + clocks->barely_placed <= period / MATERIAL_SHARE)
        clocks->long_gap = least_of(2 * clocks->long_gap, clock_ns_to_ticks(MOST_GAP_NS));
    clocks->unplaced = clocks->barely_placed = 0;
    clocks->period_end = now + period;
}

/* `ticks` were spent off the processor, either in the `gap` or in the time `before` it. */
static bool place(struct own_clocks *clocks, uint64_t ticks, uint64_t before, uint64_t gap,
                  struct off_ticks *off)
{
    const struct own_clocks earlier = *clocks;
    const bool is_counted = count_switches(clocks);
    const uint64_t sleeps = clocks->sleeps - earlier.sleeps;
    const uint64_t preemptions = clocks->preemptions - earlier.preemptions;
    const uint64_t placed = gap > clocks->long_gap ? least_of(ticks, gap) : 0;
    /* Of several sleeps, some may have come before the gap. */
    const uint64_t sure = !is_counted  ? 0
                          : sleeps > 1 ? least_of(placed, excess_over(ticks, before))
                                       : placed;

    /* With no switch at all, a hypervisor or an interrupt had the processor. */
    *(sleeps ? &off->waiting : &off->preempted) += sure;
    off->unclassified += placed - sure;
    if (sleeps || preemptions || !is_counted) {
        off->unplaced += ticks - placed;
        clocks->unplaced += ticks - sure;
        clocks->barely_placed += gap <= 2 * clocks->long_gap ? sure : 0;
    }
    return !sleeps || !preemptions;
}

bool own_clocks_read(struct own_clocks *clocks, struct sled_clock_point *point, uint64_t since,
                     struct off_ticks *off)
{
    const struct sled_clock_point from = *point;
    const uint64_t earlier_ns = clocks->ran_ns;
    bool is_pure = true;

    /* In this order, since asking for the thread's time is apt to get it preempted. */
    *point = clock_rough_point();
    clocks->ran_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);

    const uint64_t gap = excess_over(point->ticks, since);
    const uint64_t off_ns =
        excess_over(point->monotonic_ns - from.monotonic_ns, clocks->ran_ns - earlier_ns);

    /* A clock that has not moved is refused, or too coarse to go by. */
    if (clocks->ran_ns <= earlier_ns)
        off->unclassified += gap;
    else if (off_ns > NOISE_NS)
        is_pure = place(clocks, ticks_between(from, *point, off_ns), excess_over(since, from.ticks),
                        gap, off);
    if (point->ticks >= clocks->period_end)
        end_period(clocks, point->ticks);
    return is_pure;
}
