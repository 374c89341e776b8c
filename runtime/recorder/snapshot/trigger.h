/* What makes a flight recording save a snapshot. */
#ifndef SLED_RECORDER_SNAPSHOT_TRIGGER_H
#define SLED_RECORDER_SNAPSHOT_TRIGGER_H

#include "os/signals.h"
#include "session/options.h"
#include "recorder/log/log.h"
#include "shadow/stack.h"

/* Under LOCK_CONTROL, as a trace begins. */
void trigger_arm(const struct options *options);

/* As tracing ends: says if the program has since taken the signal for itself. */
void trigger_report_conflict(const struct options *options);

/* A program that blocks the signal in signal= keeps its handler from running. These save the
   snapshot for one that is left waiting, and say so. `blocked` is the program's mask on the calling
   thread. Call them in a job, inside session_enter. */
void trigger_check_signal(signal_mask blocked, uint64_t time);
void trigger_check_signal_at_exit(signal_mask blocked);

/* In the recorder's slow path: a call has ended, which may have been a slow one. */
void trigger_call_ended(const struct log *log, const struct frame *frame, uint64_t time);

/* Waits for snapshots that are still being saved. */
void trigger_finish(void);

/* From ordinary code: saves one now. Returns 0 or an error number, as snapshot_save; or ENOTSUP,
   quietly, if there is no flight recording. */
int trigger_now(const char *path, char *saved_path);

#endif
