/* The body of a wrapper that sleeps until another thread wakes it. */
#ifndef SLED_BLOCKING_SLEEPING_H
#define SLED_BLOCKING_SLEEPING_H

#include "blocking/lock_events.h"
#include "blocking/outcome.h"
#include "blocking/wrapper.h"

#include <errno.h>

enum result {
    RETURNS_ERROR,
    RETURNS_C11,
    SETS_ERRNO,
};

struct wait {
    enum sled_lock_kind kind;
    enum result result;
    const void *lock;
    const pthread_mutex_t *released;
    bool wakes_the_rest;
};

WRAPPER_BODY int error_of(enum result type, int result)
{
    if (type == SETS_ERRNO)
        return result == -1 ? errno : 0;
    if (type == RETURNS_C11)
        return error_of_c11(result);
    return result == PTHREAD_BARRIER_SERIAL_THREAD ? 0 : result;
}

WRAPPER_BODY long sleep_on(const struct wrapped *wrapped, struct wait wait, ANY_PARAMETERS)
{
    struct libcall call;
    const bool is_recorded = libcall_enter(&call, wrapped->function);

    if (wait.released)
        note_mutex_release(wait.released);
    if (wait.wakes_the_rest)
        note_wake(wait.kind, wait.lock, SLED_WAKE_ALL);
    else if (is_recorded)
        note_lock_wait(&call, wait.kind, wait.lock, 0, wait.released);

    const long result = wrapped->real(ANY_ARGUMENTS);

    if (is_recorded)
        outcome_of_error(&call, -1, error_of(wait.result, (int)result));
    libcall_leave(&call);
    return result;
}

WRAPPER_BODY long pass(const struct wrapped *wrapped, ANY_PARAMETERS)
{
    const long result = wrapped->real(ANY_ARGUMENTS);

    libcall_pass(wrapped->function);
    return result;
}

#endif
