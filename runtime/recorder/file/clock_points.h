/* Clock points pair the ticks in events with CLOCK_MONOTONIC, so that a reader can convert them.
   Call with signals blocked. Both return false if the trace has ended. */
#ifndef SLED_RECORDER_FILE_CLOCK_POINTS_H
#define SLED_RECORDER_FILE_CLOCK_POINTS_H

#include "common/abi/trace.h"

/* Under LOCK_WRITER. */
bool clock_points_append(struct sled_clock_point point);

/* Adds one if it is due. */
bool clock_points_keep(uint64_t ticks);

#endif
