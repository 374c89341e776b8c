/* Under a budget, a thread samples itself after a long wait, and before it ends another's. */
#ifndef SLED_RECORDER_SAMPLES_WAIT_SAMPLE_H
#define SLED_RECORDER_SAMPLES_WAIT_SAMPLE_H

#include <stdint.h>

/* No shorter wait earns a sample. In ticks; UINT64_MAX if none are taken. */
extern __attribute__((visibility("hidden"))) uint64_t wait_sample_shortest;

/* As a trace begins. */
void wait_samples_reset(void);

/* Safe in any sled. A library's call, which has taken `ticks`, is about to be recorded as ended. */
void wait_sample_before_exit(uint64_t ticks);

/* Likewise. The thread is about to record that it wakes another. */
void wait_sample_before_wake(void);

#endif
