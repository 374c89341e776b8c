/* mode=trace: every call, to a file. */
#ifndef SLED_RECORDER_BACKEND_H
#define SLED_RECORDER_BACKEND_H

#include "arch/context.h"
#include "session/session.h"

struct log;

extern const struct backend recorder_backend;

/* After process_init, whose fork handler must run first. */
void recorder_init(void);

/* Runs `write` in a job, with the thread's log up to date, if a trace is being recorded. It returns
   false if that has ended. */
typedef bool recorder_writer(struct log *log, uint64_t time, const void *argument);
void recorder_write(recorder_writer *write, const void *argument);

/* The target's fast paths, one for each clock, and what they call when anything is unusual. */
extern const struct trampolines recorder_counter_trampolines;
extern const struct trampolines recorder_monotonic_trampolines;
void recorder_slow_path(struct hit *hit);

#endif
