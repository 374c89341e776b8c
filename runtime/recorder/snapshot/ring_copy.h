/* Copies the threads' names and events into a snapshot, while they run on. */
#ifndef SLED_RECORDER_SNAPSHOT_RING_COPY_H
#define SLED_RECORDER_SNAPSHOT_RING_COPY_H

#include "recorder/snapshot/sheet.h"
#include "recorder/stores/hold.h"

/* `hold` is a copy of one that is in force. Returns whether it has left a gap in some thread. */
bool ring_copy_all(struct sheet *sheet, const struct hold *hold,
                   const struct sled_trace_trigger *trigger);

#endif
