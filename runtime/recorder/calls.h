/* Records changes to a thread's stacks, in a job. Each is false if the trace has ended. */
#ifndef SLED_RECORDER_CALLS_H
#define SLED_RECORDER_CALLS_H

#include "recorder/log/log.h"
#include "session/thread.h"

bool calls_record_hit(struct thread *thread, const struct hit *hit, uint64_t time);

/* States a call that was found open, and pushes it as its entry would have. Function 0 must come
   first, and lies at the top of the thread's own stack. */
bool calls_record_earlier(struct thread *thread, const struct hit *entry, uint64_t since);

/* The thread now runs on `stack`, which has `depth` calls open. */
bool calls_record_switch(struct log *log, struct stack *stack, uint32_t depth, uint64_t time);
bool calls_record_repair(struct thread *thread, const struct repair *repair, uint64_t time);

/* Closes the innermost calls whose functions have been patched again since `since`. They may have
   ended while unpatched, and the exit of a later call would be taken for theirs. */
bool calls_record_repatching(struct thread *thread, uint64_t since, uint64_t time);

/* Likewise those whose functions the budget has dropped. */
bool calls_record_drops(struct thread *thread, uint64_t time);

/* Mutes or unmutes the thread's log, if the program has asked for that since it was last here. */
bool calls_record_pause(struct thread *thread, uint64_t time);

#endif
