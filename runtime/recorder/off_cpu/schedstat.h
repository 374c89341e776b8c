/* A thread's file of the scheduler's totals. Opening one takes the program's lowest free descriptor
   for an instant, so it is done once, and the file is kept at a high number. */
#ifndef SLED_RECORDER_OFF_CPU_SCHEDSTAT_H
#define SLED_RECORDER_OFF_CPU_SCHEDSTAT_H

#include "os/system.h"

/* It begins as zeros, and must not move. */
struct schedstat {
    struct kept_file *file;
    bool is_refused;
};

/* How long the calling thread has queued for a processor. False if the kernel does not say, or if
   enough threads have their files open. */
bool schedstat_read(struct schedstat *schedstat, uint64_t *queued_ns);

void schedstat_close(struct schedstat *schedstat);

/* While no thread is reading. */
void schedstat_close_all(void);

#endif
