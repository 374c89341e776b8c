/* waits=1: before a thread's next event, records how long it has been off the processor. The fast
   path only keeps a lookout, and leaves the rest to these. All but the first run in a job. */
#ifndef SLED_RECORDER_OFF_CPU_OFF_CPU_H
#define SLED_RECORDER_OFF_CPU_OFF_CPU_H

#include "session/options.h"
#include "session/thread.h"

/* Once, after process_init and before any thread has state. */
void off_cpu_init(void);

/* Under LOCK_CONTROL: once a trace is open, and once no thread is inside its session. */
void off_cpu_begin(const struct options *options);
void off_cpu_end(void);

/* The calling thread has joined the trace. */
void off_cpu_join(struct thread *thread);

/* Records the time since its last event, and moves `*time` on past the cost of finding that out.
   False if the trace has ended. */
bool off_cpu_record(struct thread *thread, uint64_t *time);

/* The same, as the first thing after its fast path. */
bool off_cpu_take_over(struct thread *thread, uint64_t *time);

/* Passes over the calling thread's time until now, which a stall takes out of its calls. Returns
   for how many ticks it was preempted. */
uint64_t off_cpu_pass_stall(void);

/* Sets its lookout. Returns what the fast path's key must have for that: HOT_WATCHED, or 0. */
uint32_t off_cpu_hand_back(struct thread *thread);

#endif
