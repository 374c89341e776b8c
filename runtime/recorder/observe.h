/* Tells the budget what a thread's events were, and what they cost. Call in a job. */
#ifndef SLED_RECORDER_OBSERVE_H
#define SLED_RECORDER_OBSERVE_H

#include "recorder/log/log.h"

/* As the calling thread's buffer fills. */
void observe_events(const uint64_t *events, size_t count);

/* As it ends, perhaps with no buffer ever filled. */
void observe_last_events(const struct log *log);

#endif
