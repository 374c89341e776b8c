/* While a watched call runs long under a budget, samples its thread and the others. For the
   watchdog alone, in a job. */
#ifndef SLED_RECORDER_SAMPLES_SAMPLER_H
#define SLED_RECORDER_SAMPLES_SAMPLER_H

#include "session/options.h"

static inline bool sampler_is_needed(const struct options *options)
{
    return options->budget && (options->slow || options->stuck);
}

/* As the watchdog begins, while its starter waits: this holds the lowest free descriptor, perhaps
   for milliseconds. It needs no job. */
void sampler_begin(void);

/* Returns in how many nanoseconds to call it again; or sooner, if `bell` is rung. */
uint64_t sampler_run(uint32_t *bell);

/* As the watchdog ends. It needs no job. */
void sampler_end(void);

#endif
