/* The costly half of a barrier whose other half is free. */
#ifndef SLED_OS_BARRIER_H
#define SLED_OS_BARRIER_H

#include <stdbool.h>

/* Makes every thread pass a full memory barrier, and drop the instructions that it has already
   fetched. Call under LOCK_CONTROL. */
void barrier_on_all_threads(void);

/* False if there are other threads, and every way to do that is forbidden. */
bool barrier_is_possible(void);

#define BARRIER_FORBIDDEN "membarrier and sched_setaffinity are both forbidden; allow either"

#endif
