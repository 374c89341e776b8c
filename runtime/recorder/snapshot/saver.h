/* Hands incidents to the saver's thread, since the thread that finds one must not wait. Call in a
   job, inside session_enter. */
#ifndef SLED_RECORDER_SNAPSHOT_SAVER_H
#define SLED_RECORDER_SNAPSHOT_SAVER_H

#include "recorder/snapshot/snapshot.h"

enum saver_answer {
    SAVER_GOES_ON,
    SAVER_REFUSES_DOUBTFUL,
    SAVER_IS_EXHAUSTED,
};

/* In a job: as session_enter, but only into a flight recording. */
bool saver_enter_flight(void);

/* Under LOCK_CONTROL, as a trace begins. */
void saver_reset(void);

/* `log` is the call's, or NULL. A call `is_doubtful` if it is slow or stuck only if it lasted until
   the next event. Says so if it refuses, as at max_snapshots. */
enum saver_answer saver_request(const struct cause *cause, const struct log *log, bool is_doubtful);

/* False while a request would be skipped because too many are waiting. */
bool saver_has_room(void);

/* As the trace is about to end: from now on nothing waits to be saved. */
void saver_hurry(void);

/* The same; and waits for the snapshots that are still to be saved. */
void saver_finish(void);

#endif
