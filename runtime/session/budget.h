/* Weighs tracing's cost against the program's own processor time. With a budget it unpatches the
   most frequent functions until the cost fits; without one it only remembers them, for advice. Call
   in a job, with no lock held. */
#ifndef SLED_SESSION_BUDGET_H
#define SLED_SESSION_BUDGET_H

#include "session/options.h"

/* A thread's account since its last review. */
struct meter {
    uint64_t processor_ns;
    uint64_t cost_ticks;
    uint64_t probed_ticks; /* spent on functions that the budget must not drop */
};

/* Under LOCK_CONTROL, as a session or a forked child begins. */
void budget_start(void);

/* What so many events cost at the least: each, twice a reading of the clock. */
uint64_t budget_ticks_of(uint64_t events);

/* `entries` are the functions that the thread has lately called. */
void budget_review(struct meter *meter, const uint32_t *entries, size_t count);

/* Patches again what was dropped, if it is time to see whether the program has changed phase.
 * Returns whether that was due. */
bool budget_retry(uint64_t ticks);

/* Changes whenever functions have been dropped. */
uint32_t budget_drops(void);

void budget_print_advice(void);

#endif
