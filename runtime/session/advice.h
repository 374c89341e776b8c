/* With no budget: remembers what tracing has cost and which functions were called most, so as to
   name them at exit. */
#ifndef SLED_SESSION_ADVICE_H
#define SLED_SESSION_ADVICE_H

#include "session/meter.h"

void advice_start(void);

/* `entries` are a sample of the functions that the thread has lately called. */
void advice_review(struct meter *meter, const uint32_t *entries, size_t count);

/* Says nothing unless tracing took much of the run's time. */
void advice_print(void);

#endif
