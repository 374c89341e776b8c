/* What one thread sleeps on until another wakes it, and has no holder. */
#include "blocking/wakers.h"

#include "blocking/closings.h"
#include "blocking/lock_events.h"
#include "blocking/originals.h"
#include "blocking/outcome.h"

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

static int condition_waiters;
static any_function *original_testcancel;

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

WRAPPER_BODY long await_condition(const struct wrapped *wrapped, enum result result, ANY_PARAMETERS)
{
    const struct wait wait = {SLED_LOCK_CONDITION, result, (void *)a, .released = (void *)b};

    return sleep_on(wrapped, wait, ANY_ARGUMENTS);
}

WRAPPER_BODY long signal_condition(const struct wrapped *wrapped, uint32_t count, ANY_PARAMETERS)
{
    if (condition_waiters < 0 || condition_has_waiters((void *)a, (size_t)condition_waiters))
        note_wake(SLED_LOCK_CONDITION, (void *)a, count);
    return pass(wrapped, ANY_ARGUMENTS);
}

WRAPPER_BODY long await_barrier(const struct wrapped *wrapped, enum result result, ANY_PARAMETERS)
{
    const struct wait wait = {SLED_LOCK_BARRIER, result, (void *)a,
                              .wakes_the_rest = barrier_is_nearly_full((void *)a)};

    return sleep_on(wrapped, wait, ANY_ARGUMENTS);
}

WRAPPER_BODY long post(const struct wrapped *wrapped, uint32_t count, ANY_PARAMETERS)
{
    if (semaphore_has_waiters((void *)a))
        note_wake(SLED_LOCK_SEMAPHORE, (void *)a, count);
    return pass(wrapped, ANY_ARGUMENTS);
}

static bool try_semaphore(const struct acquirer *acquirer, long semaphore, bool may_be_cancelled)
{
    const int error = errno;

    if (may_be_cancelled)
        original_testcancel(0);

    const bool is_taken = (int)acquirer->attempt(semaphore) == 0;

    errno = error;
    return is_taken;
}

WRAPPER_BODY long await_semaphore(const struct acquirer *acquirer, bool may_try,
                                  bool may_be_cancelled, long a, long b, long c)
{
    const struct wait wait = {SLED_LOCK_SEMAPHORE, SETS_ERRNO, .lock = (void *)a};

    if (!may_try || !acquirer_may_try(acquirer)) {
        if (semaphore_value((void *)a))
            return pass(&acquirer->wrapped, a, b, c, 0, 0, 0, 0);
    } else if (try_semaphore(acquirer, a, may_be_cancelled)) {
        libcall_pass(acquirer->wrapped.function);
        return 0;
    }
    return sleep_on(&acquirer->wrapped, wait, a, b, c, 0, 0, 0, 0);
}

WRAPPER_BODY long use_futex(const struct wrapped *wrapped, ANY_PARAMETERS)
{
    const int operation = (int)c & FUTEX_CMD_MASK;

    if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI)
        return sleep_on(wrapped, (struct wait){SLED_LOCK_FUTEX, SETS_ERRNO, .lock = (void *)b},
                        ANY_ARGUMENTS);
    /* Only the kernel knows whether any thread waits. */
    if (operation == FUTEX_WAKE || operation == FUTEX_WAKE_BITSET || operation == FUTEX_WAKE_OP ||
        operation == FUTEX_REQUEUE || operation == FUTEX_CMP_REQUEUE)
        note_wake(SLED_LOCK_FUTEX, (void *)b, (uint32_t)d >= INT_MAX ? SLED_WAKE_ALL : (uint32_t)d);
    else if (operation == FUTEX_UNLOCK_PI)
        note_wake(SLED_LOCK_FUTEX, (void *)b, 1);
    return pass(wrapped, ANY_ARGUMENTS);
}

static struct wrapped real_syscall;

static __attribute__((noinline)) long wrap_futex(ANY_PARAMETERS)
{
    return use_futex(&real_syscall, ANY_ARGUMENTS);
}

static void count_closing(long number, long first, long second)
{
#ifdef SYS_close_range
    if (number == SYS_close_range) {
        closings_count_range();
        return;
    }
#endif
    closings_count((int)(number == SYS_close ? first : second));
}

static __attribute__((noinline)) long wrap_closing_call(ANY_PARAMETERS)
{
    count_closing(a, b, c);

    const long result = pass(&real_syscall, ANY_ARGUMENTS);

    count_closing(a, b, c);
    return result;
}

static bool closes_descriptors(long number)
{
#ifdef SYS_dup2
    if (number == SYS_dup2)
        return true;
#endif
#ifdef SYS_close_range
    if (number == SYS_close_range)
        return true;
#endif
    return number == SYS_close || number == SYS_dup3;
}

/* It only jumps on, since a call such as clone may return twice, or on another stack. */
static __attribute__((optimize("O2"))) long wrap_syscall(ANY_PARAMETERS)
{
    if (a == SYS_futex)
        return wrap_futex(ANY_ARGUMENTS);
    if (closes_descriptors(a))
        return wrap_closing_call(ANY_ARGUMENTS);
    return real_syscall.real(ANY_ARGUMENTS);
}

/* The symbol, the body, what that needs to know, and whether it leaves calls unrecorded. */
#define EACH_FUNCTION(ROW)                                             \
    ROW(pthread_cond_wait, await_condition, RETURNS_ERROR, false)      \
    ROW(pthread_cond_timedwait, await_condition, RETURNS_ERROR, false) \
    ROW(pthread_cond_clockwait, await_condition, RETURNS_ERROR, false) \
    ROW(cnd_wait, await_condition, RETURNS_C11, false)                 \
    ROW(cnd_timedwait, await_condition, RETURNS_C11, false)            \
    ROW(pthread_cond_signal, signal_condition, 1, true)                \
    ROW(pthread_cond_broadcast, signal_condition, SLED_WAKE_ALL, true) \
    ROW(cnd_signal, signal_condition, 1, true)                         \
    ROW(cnd_broadcast, signal_condition, SLED_WAKE_ALL, true)          \
    ROW(pthread_barrier_wait, await_barrier, RETURNS_ERROR, false)     \
    ROW(sem_post, post, 1, true)

/* The symbol, whether it may be tried, and whether glibc acts on a cancellation before it tries. */
#define EACH_SEMAPHORE_WAIT(ROW)                                                 \
    ROW(sem_wait, true, true)                                                    \
    ROW(sem_timedwait, deadline_is_valid(CLOCK_REALTIME, (const void *)b), true) \
    ROW(sem_clockwait, deadline_is_valid((clockid_t)b, (const void *)c), false)

#define DEFINE(symbol, body, detail, is_selective)                \
    static struct wrapped real_##symbol;                          \
    static long wrap_##symbol(long a, long b, long c, long d)     \
    {                                                             \
        return body(&real_##symbol, detail, a, b, c, d, 0, 0, 0); \
    }
#define DEFINE_SEMAPHORE_WAIT(symbol, may_try, may_be_cancelled)                        \
    static struct acquirer acquirer_##symbol;                                           \
    static long wrap_##symbol(long a, long b, long c)                                   \
    {                                                                                   \
        return await_semaphore(&acquirer_##symbol, may_try, may_be_cancelled, a, b, c); \
    }
#define LIST(symbol, body, detail, is_selective) WRAPPER_ROW(symbol, NULL, is_selective)
#define LIST_SEMAPHORE_WAIT(symbol, ...) ACQUIRER_ROW(symbol)
#define PREPARE(symbol, ...) acquirer_prepare(&acquirer_##symbol, #symbol, "sem_trywait");

EACH_FUNCTION(DEFINE)
EACH_SEMAPHORE_WAIT(DEFINE_SEMAPHORE_WAIT)

static const struct typed_import rows[] = {WRAPPER_ROW(syscall, "futex", true) EACH_FUNCTION(LIST)
                                               EACH_SEMAPHORE_WAIT(LIST_SEMAPHORE_WAIT)};

const struct wrapper_table waker_wrappers = {rows, SLED_COUNT(rows)};

void wakers_prepare(void)
{
    condition_waiters = find_condition_waiters();
    original_testcancel = original_of("pthread_testcancel");
    EACH_SEMAPHORE_WAIT(PREPARE)
}
