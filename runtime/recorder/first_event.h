/* A thread's first event in a session that began while it ran. */
#ifndef SLED_RECORDER_FIRST_EVENT_H
#define SLED_RECORDER_FIRST_EVENT_H

#include "session/thread.h"

/* Finds the calls that the thread has open, and puts them on its shadow stack and in its log, which
   are empty. `hit` is NULL unless the event is a sled's. False if the trace has ended. */
bool first_event_state_calls(struct thread *thread, const struct hit *hit, uint64_t time);

#endif
