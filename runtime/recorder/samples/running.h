/* Samples a running thread by perf_event_open. The kernel copies its registers and the top of its
   stack from a timer's interrupt, which the thread does not notice. For the watchdog, in a job. */
#ifndef SLED_RECORDER_SAMPLES_RUNNING_H
#define SLED_RECORDER_SAMPLES_RUNNING_H

#include "os/perf_ring.h"
#include "recorder/samples/overdue.h"

/* Begins as zeros. Times are CLOCK_MONOTONIC. */
struct running {
    struct perf_event_mmap_page *ring; /* NULL while it is closed */
    uint64_t period_ns;
    uint64_t earliest_ns;  /* from which the next sample may count */
    uint64_t preempted_ns; /* since then */
    uint64_t preempted_at; /* or 0 */
};

/* Opens an event that samples nothing. The kernel takes many milliseconds over the machine's first
   event, so one must stay open. False if it refuses. */
bool running_prepare(struct running *keeper);

/* For a thread that is not asleep. If it is open and drained, this changes its period. */
bool running_open(struct running *running, pid_t tid, uint64_t period_ns);
void running_close(struct running *running);

/* Moves the samples to the store. Returns how many the kernel took. */
unsigned running_drain(struct running *running, const struct sighted_thread *thread);

#endif
