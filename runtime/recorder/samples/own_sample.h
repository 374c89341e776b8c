/* A sample that a thread takes of itself, and writes among its events. */
#ifndef SLED_RECORDER_SAMPLES_OWN_SAMPLE_H
#define SLED_RECORDER_SAMPLES_OWN_SAMPLE_H

#include "arch/context.h"
#include "common/abi/sample.h"
#include "recorder/log/log.h"

/* As a trace begins. Resets the store, and what all samples share. */
void own_samples_reset(void);

/* In the slow path. `head` has the kind and the times; `hit` is as for capture_self. Returns false
   if the trace has ended. */
bool own_sample_write(struct log *log, struct sled_sample head, const struct hit *hit);

#endif
