/* Queues snapshots for the saver's thread, since the thread that asks for one must not wait. Call
   in a job, inside session_enter. */
#ifndef SLED_RECORDER_SNAPSHOT_SAVER_H
#define SLED_RECORDER_SNAPSHOT_SAVER_H

#include "recorder/snapshot/snapshot.h"

/* In a job: as session_enter, but only into a flight recording. */
bool saver_enter_flight(void);

/* Under LOCK_CONTROL, as a trace begins. */
void saver_reset(void);

/* `log` is the slow call's, or NULL. Says so if it refuses, as at max_snapshots. False once that is
   reached. */
bool saver_request(struct snapshot_request *request, const struct log *log);

/* False while a request would be skipped because too many are waiting. */
bool saver_has_room(void);

/* Waits for snapshots that are still being saved. */
void saver_finish(void);

#endif
