/* waits=1: records a short time off the processor from the fast path. A busy server sleeps between
   its requests, and a job for each sleep would cost it more than all its other events. */
#ifndef SLED_RECORDER_BRIEF_ABSENCE_H
#define SLED_RECORDER_BRIEF_ABSENCE_H

#include <stdbool.h>
#include <stdint.h>

/* Appends the OFF_CPU event that the lookout is waiting for. Takes a recent time, and gives the
   cursor and the time for the next event. False, with those unchanged, if no such event is due or
   it is for the slow path. */
bool brief_absence_append(uint64_t *next_cursor, uint64_t *time);

#endif
