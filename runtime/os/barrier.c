/* Interrupts the cores that run this process: by membarrier, or where that is missing or forbidden,
   by a side effect. */
#include "os/barrier.h"

#include "os/memory.h"
#include "os/system.h"

#include <linux/membarrier.h>
#include <sys/mman.h>

enum {
    MOST_CORES = 8192,
};

static bool ask_kernel(void)
{
    return sys_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 ||
           (sys_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0 &&
            sys_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0);
}

static bool take_right_from_page(void)
{
    static volatile char *page;

    if (!page && !(page = memory_map(page_size)))
        return false;
    *page = 0;
    sys_mprotect((uintptr_t)page, page_size, PROT_READ);
    sys_mprotect((uintptr_t)page, page_size, PROT_READ | PROT_WRITE);
    return true;
}

/* Whichever thread was running on a core has been switched out once this one runs there. */
static void visit_each_core(void)
{
    uint64_t allowed[MOST_CORES / 64], one[MOST_CORES / 64] = {0};
    const long size = sys_sched_getaffinity(0, sizeof allowed, allowed);

    if (size <= 0)
        return;
    for (long core = 0; core < size * 8; core++) {
        one[core / 64] = (uint64_t)1 << core % 64;
        sys_sched_setaffinity(0, (size_t)size, one);
        one[core / 64] = 0;
    }
    sys_sched_setaffinity(0, (size_t)size, allowed);
}

void barrier_on_all_threads(void)
{
    if (!ask_kernel() && !(MACHINE_MPROTECT_INTERRUPTS && take_right_from_page()) &&
        !system_is_single_threaded())
        visit_each_core();
}

static bool may_choose_core(void)
{
    uint64_t allowed[MOST_CORES / 64];
    const long size = sys_sched_getaffinity(0, sizeof allowed, allowed);

    return size > 0 && sys_sched_setaffinity(0, (size_t)size, allowed) == 0;
}

bool barrier_is_possible(void)
{
    return MACHINE_MPROTECT_INTERRUPTS || system_is_single_threaded() || ask_kernel() ||
           may_choose_core();
}
