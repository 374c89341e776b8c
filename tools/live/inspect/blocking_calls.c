/* Tables of names. */
#include "live/inspect/blocking_calls.h"

#include <string.h>
#include <sys/syscall.h>

#include "common/abi/portable.h"

#define CALL(name, kind) [SYS_##name] = {#name, WAIT_##kind}

static const struct blocking_call system_calls[] = {
    CALL(read, DESCRIPTOR),
    CALL(write, DESCRIPTOR),
    CALL(readv, DESCRIPTOR),
    CALL(writev, DESCRIPTOR),
    CALL(pread64, DESCRIPTOR),
    CALL(pwrite64, DESCRIPTOR),
    CALL(preadv, DESCRIPTOR),
    CALL(pwritev, DESCRIPTOR),
    CALL(preadv2, DESCRIPTOR),
    CALL(pwritev2, DESCRIPTOR),
    CALL(recvfrom, DESCRIPTOR),
    CALL(recvmsg, DESCRIPTOR),
    CALL(recvmmsg, DESCRIPTOR),
    CALL(sendto, DESCRIPTOR),
    CALL(sendmsg, DESCRIPTOR),
    CALL(sendmmsg, DESCRIPTOR),
    CALL(accept, DESCRIPTOR),
    CALL(accept4, DESCRIPTOR),
    CALL(connect, DESCRIPTOR),
    CALL(sendfile, DESCRIPTOR),
    CALL(ioctl, DESCRIPTOR),
    CALL(fcntl, DESCRIPTOR),
    CALL(flock, DESCRIPTOR),
    CALL(fsync, DESCRIPTOR),
    CALL(fdatasync, DESCRIPTOR),
    CALL(close, DESCRIPTOR),
    CALL(getdents64, DESCRIPTOR),
    CALL(io_uring_enter, DESCRIPTOR),
    CALL(epoll_pwait, DESCRIPTOR),
    CALL(epoll_pwait2, DESCRIPTOR),
    CALL(ppoll, POLL),
    CALL(pselect6, POLL),
    CALL(nanosleep, SLEEP),
    CALL(clock_nanosleep, SLEEP),
    CALL(rt_sigsuspend, SIGNAL),
    CALL(rt_sigtimedwait, SIGNAL),
    CALL(wait4, CHILD),
    CALL(waitid, CHILD),
    CALL(futex, FUTEX),
    CALL(semop, SEMAPHORE),
    CALL(semtimedop, SEMAPHORE),
    CALL(restart_syscall, OTHER),
    CALL(openat, OTHER),
    CALL(splice, OTHER),
    CALL(tee, OTHER),
    CALL(msgrcv, OTHER),
    CALL(msgsnd, OTHER),
    CALL(mq_timedreceive, OTHER),
    CALL(mq_timedsend, OTHER),
    CALL(io_getevents, OTHER),
    CALL(getrandom, OTHER),
    CALL(clone, OTHER),
    CALL(clone3, OTHER),
    CALL(execve, OTHER),
    CALL(sync, OTHER),
    CALL(msync, OTHER),
    CALL(mmap, OTHER),
    CALL(munmap, OTHER),
#ifdef SYS_open
    CALL(epoll_wait, DESCRIPTOR),
    CALL(poll, POLL),
    CALL(select, POLL),
    CALL(pause, SIGNAL),
    CALL(vfork, CHILD),
    CALL(open, OTHER),
#endif
};

static const struct blocking_call functions[] = {
    {"pthread_mutex_lock", WAIT_MUTEX},
    {"pthread_mutex_timedlock", WAIT_MUTEX},
    {"pthread_mutex_clocklock", WAIT_MUTEX},
    {"mtx_lock", WAIT_MUTEX},
    {"mtx_timedlock", WAIT_MUTEX},
    {"pthread_rwlock_rdlock", WAIT_RWLOCK},
    {"pthread_rwlock_wrlock", WAIT_RWLOCK},
    {"pthread_rwlock_timedrdlock", WAIT_RWLOCK},
    {"pthread_rwlock_timedwrlock", WAIT_RWLOCK},
    {"pthread_rwlock_clockrdlock", WAIT_RWLOCK},
    {"pthread_rwlock_clockwrlock", WAIT_RWLOCK},
    {"pthread_join", WAIT_JOIN},
    {"pthread_timedjoin_np", WAIT_JOIN},
    {"pthread_clockjoin_np", WAIT_JOIN},
    {"thrd_join", WAIT_JOIN},
    {"pthread_cond_wait", WAIT_CONDITION},
    {"pthread_cond_timedwait", WAIT_CONDITION},
    {"pthread_cond_clockwait", WAIT_CONDITION},
    {"cnd_wait", WAIT_CONDITION},
    {"cnd_timedwait", WAIT_CONDITION},
    {"sem_wait", WAIT_SEMAPHORE},
    {"sem_timedwait", WAIT_SEMAPHORE},
    {"sem_clockwait", WAIT_SEMAPHORE},
    {"pthread_barrier_wait", WAIT_BARRIER},
    {"pthread_once", WAIT_ONCE},
    {"call_once", WAIT_ONCE},
    {"lll_lock_wait_private", WAIT_LIBC_LOCK},
    {"clock_nanosleep", WAIT_SLEEP},
    {"nanosleep", WAIT_SLEEP},
    {"sleep", WAIT_SLEEP},
    {"usleep", WAIT_SLEEP},
    {"thrd_sleep", WAIT_SLEEP},
    {"poll", WAIT_POLL},
};

/* The public function jumps to these, and leaves no frame. */
static const struct {
    const char *inner;
    const char *public;
} continuations[] = {
    {"pthread_mutex_lock_full", "pthread_mutex_lock"},
    {"pthread_mutex_clocklock_common", "pthread_mutex_timedlock"},
    {"pthread_clockjoin_ex", "pthread_join"},
    {"pthread_once_slow", "pthread_once"},
    {"new_sem_wait_slow64", "sem_wait"},
};

const struct blocking_call *blocking_system_call(long number)
{
    return (size_t)number < SLED_COUNT(system_calls) && system_calls[number].name
               ? &system_calls[number]
               : NULL;
}

/* Passing over a version, or the suffix of a clone. */
static bool is_named(const char *linker_name, const char *name)
{
    const size_t length = strcspn(linker_name, "@.");

    return length == strlen(name) && strncmp(linker_name, name, length) == 0;
}

const char *blocking_public_name(const char *linker_name)
{
    static const char *const prefixes[] = {"GI_", "IO_", "libc_"};
    const char *name = linker_name + strspn(linker_name, "_");

    for (size_t i = 0; name != linker_name && i < SLED_COUNT(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) {
            name += strlen(prefixes[i]);
            name += strspn(name, "_");
        }
    }
    return name;
}

const char *blocking_usual_function(enum wait_kind kind)
{
    return kind == WAIT_MUTEX       ? "pthread_mutex_lock"
           : kind == WAIT_JOIN      ? "pthread_join"
           : kind == WAIT_SEMAPHORE ? "sem_wait"
                                    : NULL;
}

const struct blocking_call *blocking_function(const char *linker_name)
{
    const char *name = blocking_public_name(linker_name);

    for (size_t i = 0; i < SLED_COUNT(continuations); i++)
        if (is_named(name, continuations[i].inner))
            name = continuations[i].public;
    for (size_t i = 0; i < SLED_COUNT(functions); i++)
        if (is_named(name, functions[i].name))
            return &functions[i];
    return NULL;
}
