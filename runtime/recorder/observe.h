/* Tells the budget what a thread's events were, and what they cost. Call in a job, unless
   told otherwise. */
#ifndef SLED_RECORDER_OBSERVE_H
#define SLED_RECORDER_OBSERVE_H

#include "recorder/log/log.h"

/* As the calling thread's buffer fills. */
void observe_events(const uint64_t *events, size_t count);

/* As it ends, perhaps with no buffer ever filled. */
void observe_last_events(const struct log *log);

/* On the fast path, for a call that `under` or `depth` leave out, which makes no event. False if it
   must take the slow path, so that a job comes to observe_hidden_calls. */
bool observe_hidden_call(uint32_t id);
void observe_hidden_calls(void);

#endif
