/* A thread that is woken may have to queue for a processor, and neither method sees where its wait
   ends and that begins. The scheduler has the total, which takes microseconds to read. So a ledger
   sums what has been recorded since it was last read, and the difference is the queueing. */
#ifndef SLED_RECORDER_OFF_CPU_LEDGER_H
#define SLED_RECORDER_OFF_CPU_LEDGER_H

#include "recorder/off_cpu/schedstat.h"
#include "recorder/off_cpu/ticks.h"

struct totals {
    struct sled_clock_point point;
    uint64_t ran_ns, queued_ns;
    bool has_queued;
};

struct ledger {
    struct totals opening;
    uint64_t off, preempted; /* recorded since then */
};

/* Those of the calling thread, which is at `point`. */
struct totals totals_read(struct schedstat *schedstat, struct sled_clock_point point);

/* Whether there would be too much in the ledger with `off`, to leave the totals unread. */
bool ledger_is_due(const struct ledger *ledger, struct sled_clock_point now,
                   const struct off_ticks *off);

/* How much more it takes before that, and until when; both in ticks. */
uint32_t ledger_space(const struct ledger *ledger);
uint64_t ledger_expiry(const struct ledger *ledger);

void ledger_add(struct ledger *ledger, const struct off_ticks *off);

/* Adds to `off` all that the thread did not run and that is not recorded. */
void ledger_find_lost(const struct ledger *ledger, const struct totals *now, struct off_ticks *off);

/* Moves the queueing in `off` from waiting to preempted. False if that is not known. */
bool ledger_find_queueing(const struct ledger *ledger, const struct totals *now,
                          struct off_ticks *off);

#endif
