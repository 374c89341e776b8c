/* Futexes with a time limit, and what /proc tells without being opened. */
#include "os/wait.h"

#include <linux/futex.h>

enum {
    NS_PER_SECOND = 1000000000,
    LINKS_OF_EMPTY_FOLDER = 2,
};

void wait_while(const uint32_t *word, uint32_t value, uint64_t deadline_ns)
{
    const struct timespec deadline = {(time_t)(deadline_ns / NS_PER_SECOND),
                                      (long)(deadline_ns % NS_PER_SECOND)};

    machine_syscall(SYS_futex, (long)word, FUTEX_WAIT_BITSET_PRIVATE, value,
                    deadline_ns == UINT64_MAX ? 0 : (long)&deadline, 0, FUTEX_BITSET_MATCH_ANY);
}

void wait_wake_all(const uint32_t *word)
{
    sys_futex(word, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL);
}

/* A thread that has ended has neither a working folder nor a list of robust mutexes. */
enum main_thread_state main_thread_state(void)
{
    char unused[1];
    uintptr_t list = 0;
    size_t size = 0;

    if (sys_readlink("/proc/self/cwd", unused, sizeof unused) > 0)
        return MAIN_THREAD_LIVES;
    if (process_thread_count())
        return MAIN_THREAD_HAS_ENDED;
    if (machine_syscall(SYS_get_robust_list, sys_getpid(), (long)&list, (long)&size, 0, 0, 0) != 0)
        return MAIN_THREAD_UNKNOWN;
    return list ? MAIN_THREAD_LIVES : MAIN_THREAD_HAS_ENDED;
}

uint64_t process_thread_count(void)
{
    struct stat folder = {0};

    return sys_stat("/proc/self/task", &folder, 0) == 0 && folder.st_nlink > LINKS_OF_EMPTY_FOLDER
               ? folder.st_nlink - LINKS_OF_EMPTY_FOLDER
               : 0;
}
