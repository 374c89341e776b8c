/* The kernel's perf events, as rings in memory that need no descriptor. A forked child has none of
   its parent's. */
#ifndef SLED_OS_PERF_RING_H
#define SLED_OS_PERF_RING_H

#include "os/system.h"

#include <linux/perf_event.h>

/* For a thread of this process, or 0 for the caller. `size` is 0 or a power of two. NULL if the
   kernel refuses, or if the caller has a seccomp filter, which might kill the process for asking.
 */
struct perf_event_mmap_page *perf_ring_open(const struct perf_event_attr *event, pid_t tid,
                                            size_t size);
void perf_ring_close(struct perf_event_mmap_page *ring);

#endif
