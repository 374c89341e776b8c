/* An event lives for as long as its ring is mapped. */
#include "os/perf_ring.h"

#include <sys/mman.h>
#include <sys/prctl.h>

struct perf_event_mmap_page *perf_ring_open(const struct perf_event_attr *event, pid_t tid,
                                            size_t size)
{
    uintptr_t ring = 0;

    if (sys_prctl(PR_GET_SECCOMP, NULL) != 0)
        return NULL;

    const int file = sys_perf_event_open(event, tid, PERF_FLAG_FD_CLOEXEC);

    if (file < 0)
        return NULL;

    const int error = sys_mmap(&ring, page_size + round_up(size, page_size), PROT_READ | PROT_WRITE,
                               MAP_SHARED, file, 0);

    sys_close(file);
    return error < 0 ? NULL : (struct perf_event_mmap_page *)ring;
}

void perf_ring_close(struct perf_event_mmap_page *ring)
{
    sys_munmap((uintptr_t)ring, page_size + ring->data_size);
}
