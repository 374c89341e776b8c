/* The latest samples that the watchdog has taken of other threads, whose logs it may not write.
   They stay in memory, and go into each snapshot as one chunk. Call with signals blocked. */
#ifndef SLED_RECORDER_STORES_SAMPLE_STORE_H
#define SLED_RECORDER_STORES_SAMPLE_STORE_H

#include "common/abi/sample.h"

#define SAMPLE_STORE_SIZE (512 << 10)

/* As a trace begins. */
void sample_store_reset(void);

/* Its frames follow it. Returns its place, which is never 0; or 0 if there is no memory. */
uint64_t sample_store_add(const struct sled_sample *sample);

/* Makes the sample at `place` last until `to`. False if it may soon be overwritten. */
bool sample_store_extend(uint64_t place, uint64_t to);

/* Copies the body of a SAMPLES chunk into SAMPLE_STORE_SIZE bytes, and returns its size. */
size_t sample_store_copy(void *body);

/* Appends that chunk to the trace itself, as it ends. */
void sample_store_save(void);

#endif
