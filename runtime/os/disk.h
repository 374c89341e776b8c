/* Writing to a trace or a snapshot without filling the disk or raising a signal. Call with signals
   blocked. */
#ifndef SLED_OS_DISK_H
#define SLED_OS_DISK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

/* Whether writing `size` bytes would leave under 256M. */
bool disk_is_low(int file, size_t size);

/* Allocates the next `size` bytes from `offset`, where that makes writing them faster. */
void disk_prepare(int file, uint64_t offset, size_t size);

/* These return 0, or minus the error. */
long disk_write(int file, struct iovec parts[2], uint64_t offset);
long disk_extend(int file, uint64_t offset, size_t size);

#endif
