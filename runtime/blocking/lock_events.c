/* Writes LOCK_WAIT and WAKE. */
#include "blocking/lock_events.h"

#include "recorder/log/thread_log.h"

#include <errno.h>
#include <threads.h>

void note_lock_wait(const struct libcall *call, enum sled_lock_kind kind, const void *lock,
                    int holder, const pthread_mutex_t *released)
{
    const uint64_t payload[] = {kind, (uintptr_t)lock, (uint32_t)holder, (uintptr_t)released};

    libcall_note(call, SLED_EXTENDED_LOCK_WAIT, payload, SLED_COUNT(payload));
}

void note_wake(enum sled_lock_kind kind, const void *lock, uint32_t count)
{
    const uint64_t payload[] = {kind, (uintptr_t)lock, count};

    libcall_event(SLED_EXTENDED_WAKE, payload, SLED_COUNT(payload));
}

bool mutex_is_mine(const pthread_mutex_t *mutex)
{
    const int holder = mutex_holder(mutex);
    const struct thread *thread = hot.thread;

    /* The log spares a system call, but may be unused, or from before a fork. */
    return holder &&
           ((thread && holder == (int)thread_log(thread)->thread.tid) || holder == sys_gettid());
}

void note_mutex_release(const pthread_mutex_t *mutex)
{
    if (!mutex_has_waiters(mutex))
        return;

    const int type = mutex_type(mutex);
    const bool checks_holder = type == PTHREAD_MUTEX_RECURSIVE ||
                               type == PTHREAD_MUTEX_ERRORCHECK || mutex_word_is_tid(mutex);

    if ((type == PTHREAD_MUTEX_RECURSIVE && PEEK(mutex->__data.__count) > 1) ||
        (checks_holder && !mutex_is_mine(mutex)))
        return;
    note_wake(SLED_LOCK_MUTEX, mutex, 1);
}

int error_of_c11(int code)
{
    if (code == thrd_success)
        return 0;
    return code == thrd_timedout ? ETIMEDOUT : EINVAL;
}
