/* Tells the user why a trace has ended early, and the remedy. */
#ifndef SLED_RECORDER_FILE_FAILURE_H
#define SLED_RECORDER_FILE_FAILURE_H

#include "common/abi/trace.h"

/* `header` is NULL if the trace never began. `error` is negative, or 0 at one of Sled's limits. */
void failure_report(const char *path, const struct sled_trace_header *header,
                    enum sled_trace_ending ending, long error);

#endif
