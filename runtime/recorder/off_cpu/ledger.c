/* Sets what a thread has recorded against the scheduler's totals. */
#include "recorder/off_cpu/ledger.h"

enum {
    /* At most so much queueing can be taken for that of another wait. */
    MOST_UNREAD_NS = 400000,
    /* What interrupts and a hypervisor take adds up meanwhile, and would pass for lost waits. */
    MOST_AGE_NS = 1000000000,
};

struct totals totals_read(struct schedstat *schedstat, struct sled_clock_point point)
{
    struct totals totals = {.point = point, .ran_ns = clock_read(CLOCK_THREAD_CPUTIME_ID)};

    totals.has_queued = schedstat_read(schedstat, &totals.queued_ns);
    return totals;
}

static uint64_t sum_of(const struct off_ticks *off)
{
    return off->waiting + off->preempted + off->unclassified + off->unplaced;
}

bool ledger_is_due(const struct ledger *ledger, struct sled_clock_point now,
                   const struct off_ticks *off)
{
    return clock_ticks_to_ns(ledger->off + sum_of(off)) >= MOST_UNREAD_NS ||
           !ledger->opening.point.ticks ||
           now.monotonic_ns - ledger->opening.point.monotonic_ns >= MOST_AGE_NS;
}

uint32_t ledger_space(const struct ledger *ledger)
{
    return (uint32_t)excess_over(clock_ns_to_ticks(MOST_UNREAD_NS), ledger->off);
}

uint64_t ledger_expiry(const struct ledger *ledger)
{
    return ledger->opening.point.ticks + clock_ns_to_ticks(MOST_AGE_NS);
}

void ledger_add(struct ledger *ledger, const struct off_ticks *off)
{
    ledger->off += sum_of(off);
    ledger->preempted += off->preempted;
}

void ledger_find_lost(const struct ledger *ledger, const struct totals *now, struct off_ticks *off)
{
    const struct totals *then = &ledger->opening;
    const uint64_t off_ns = excess_over(now->point.monotonic_ns - then->point.monotonic_ns,
                                        excess_over(now->ran_ns, then->ran_ns));

    off->waiting +=
        excess_over(ticks_between(then->point, now->point, off_ns), ledger->off + sum_of(off));
}

bool ledger_find_queueing(const struct ledger *ledger, const struct totals *now,
                          struct off_ticks *off)
{
    const struct totals *then = &ledger->opening;

    if (!then->has_queued || !now->has_queued)
        return false;

    const uint64_t queued =
        ticks_between(then->point, now->point, excess_over(now->queued_ns, then->queued_ns));
    const uint64_t unexplained = excess_over(queued, ledger->preempted + off->preempted);
    /* Earlier waits had their share of it. */
    const uint64_t waits = ledger->off + sum_of(off) - ledger->preempted - off->preempted;
    const uint64_t moved = share_of(off->waiting, unexplained, waits);

    off->waiting -= moved;
    off->preempted += moved;
    return true;
}
