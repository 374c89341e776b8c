/* max_snapshots and retain=: which file a snapshot goes to. Only the saver saves; any thread may
   ask the rest. */
#ifndef SLED_RECORDER_SNAPSHOT_RETENTION_H
#define SLED_RECORDER_SNAPSHOT_RETENTION_H

#include "recorder/snapshot/snapshot.h"

/* How an incident stands. */
struct standing {
    uint64_t file;   /* tells the one that it was last saved to; 0 before that */
    uint64_t weight; /* its worst call's ticks, less the idle ones */
    uint64_t time;
    bool is_signal;
};

/* Under LOCK_CONTROL, as a trace begins. */
void retention_reset(void);

bool retention_is_full(void);

/* Of two incidents, the one of the greater rank stays. */
uint64_t retention_rank(const struct standing *standing);

/* Whether a new incident would get a file. */
bool retention_admits(const struct standing *standing);

/* After it would not. Says so the first time, if that is for good; and returns whether it is. */
bool retention_refuse(void);

/* Whether files have lately been replaced at such a rate that the next must wait. */
bool retention_rests(void);

/* Saves it, if it is to stay. Returns the new `file`, or 0. */
uint64_t retention_save(struct snapshot_request *request, const struct standing *standing);

#endif
