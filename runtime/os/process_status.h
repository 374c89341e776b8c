/* What /proc says of this process. */
#ifndef SLED_OS_PROCESS_STATUS_H
#define SLED_OS_PROCESS_STATUS_H

#include <stdbool.h>
#include <stdint.h>

struct process_status {
    char state;           /* of the main thread, as ps shows it; qemu-user makes up a '0' */
    uint64_t threads;     /* a main thread that has ended is counted still */
    uint64_t start_ticks; /* since boot, in units of AT_CLKTCK */
};

/* False if the file cannot be read. */
bool process_status_read(struct process_status *status);

/* How many seccomp filters the calling thread has; UINT64_MAX if it has some but the kernel does
   not say how many. */
uint64_t process_count_filters(void);

#endif
