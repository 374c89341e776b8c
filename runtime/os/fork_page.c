/* Has the kernel wipe the page in a forked child, and numbers generations and revisions. */
#include "os/fork_page.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

struct process process;

static void wipe(void)
{
    /* An earlier fork handler may have hit a sled, and so begun the child's generation. */
    if (process.pid != sys_getpid())
        memset(&process, 0, offsetof(struct process, locks) + sizeof process.locks);
}

void process_init(void)
{
    sys_madvise((uintptr_t)&process, sizeof process, MADV_WIPEONFORK);
    /* For kernels and emulators that do not wipe. */
    pthread_atfork(NULL, NULL, wipe);
    process_begin_generation();
}

void process_begin_generation(void)
{
    static uint32_t generations;

    process.pid = sys_getpid();
    process_revise();
    __atomic_store_n(&process.generation, ++generations, __ATOMIC_RELEASE);
}

void process_revise(void)
{
    static uint32_t moves;
    const uint32_t move = __atomic_add_fetch(&moves, 1, __ATOMIC_RELAXED);

    /* The fast path compares the revision and the clock's high half at once, by exclusive or.
       Revisions that have the top bit, and lie far apart, cannot be cancelled out by a tick of the
       clock. */
    __atomic_store_n(&process.revision, move * 0x9e3779b1U | 1U << 31, __ATOMIC_RELEASE);
}
