/* Weighs what the meter has charged against the processor time of the whole process, and unpatches
   the dearest functions until it fits. Call in a job, with no lock held. */
#ifndef SLED_SESSION_BUDGET_H
#define SLED_SESSION_BUDGET_H

#include "session/meter.h"
#include "session/options.h"

/* Under LOCK_CONTROL, as a session or a forked child begins; with a budget or without. */
void budget_start(struct meter *meter);

/* `entries` are the functions that the thread has lately called. */
void budget_review(struct meter *meter, const uint32_t *entries, size_t count);

/* Drops functions if the cost is too high; or patches again what was dropped, if it is time to see
   whether the program has changed phase. Seldom is either due: returns whether it had to look. */
bool budget_settle(struct meter *meter, uint64_t ticks);

/* Changes whenever functions have been dropped. */
uint32_t budget_drops(void);

/* What the watchdog's looking, or samples of one kind, may cost for so much passing time. */
uint64_t budget_for_samples(uint64_t ns);

#endif
