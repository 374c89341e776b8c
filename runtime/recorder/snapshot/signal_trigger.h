/* signal=: saves a snapshot when a signal comes. */
#ifndef SLED_RECORDER_SNAPSHOT_SIGNAL_TRIGGER_H
#define SLED_RECORDER_SNAPSHOT_SIGNAL_TRIGGER_H

#include "os/signals.h"
#include "session/options.h"

/* Under LOCK_CONTROL, as a trace begins. */
void signal_trigger_arm(const struct options *options);

/* As tracing ends: says if the program has since taken the signal for itself. */
void signal_trigger_report_conflict(const struct options *options);

/* A program that blocks the signal keeps its handler from running. These save the snapshot for one
   that is left waiting, and say so. `blocked` is the program's mask on the calling thread. Call
   them in a job, inside session_enter. */
void signal_trigger_check(signal_mask blocked, uint64_t time);
void signal_trigger_check_at_exit(signal_mask blocked);

#endif
