/* stuck=: saves a snapshot once a call has been open too long. */
#ifndef SLED_RECORDER_SNAPSHOT_STUCK_CALL_H
#define SLED_RECORDER_SNAPSHOT_STUCK_CALL_H

#include <stdint.h>

/* In a job of the watchdog's: asks for a snapshot of each call that has become stuck. Returns in
   how many nanoseconds the next can be, or UINT64_MAX if no more snapshots may be saved. */
uint64_t stuck_calls_check(void);

#endif
