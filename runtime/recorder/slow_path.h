/* The recorder's slow path: for a full buffer, a stack to repair, a new thread, epoch or process.

   The fast path works from `hot`, and leaves the log and the shadow stack behind. So the slow path,
   a job, first takes over: it shuts the fast path and catches up with it. Then it writes, and
   hands back by filling `hot` again. */
#ifndef SLED_RECORDER_SLOW_PATH_H
#define SLED_RECORDER_SLOW_PATH_H

#include "arch/context.h"
#include "recorder/log/log.h"

/* Returns false if the trace has ended. */
typedef bool slow_path_writer(struct log *log, uint64_t time, const void *argument);

/* Runs `write` with the thread's log up to date, if a trace is being recorded. */
void slow_path_write(slow_path_writer *write, const void *argument);

/* Likewise records a hit that is still being handled. */
void slow_path_write_hit(const struct hit *hit);

#endif
