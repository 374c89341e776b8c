/* What one thread sleeps on until another wakes it, and has no holder. */
#include "blocking/wakers.h"

#include "blocking/originals.h"
#include "blocking/sleeping.h"

#include <errno.h>

static int condition_waiters;
static any_function *original_testcancel;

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
    WRAPPER long wrap_##symbol(long a, long b, long c, long d)    \
    {                                                             \
        return body(&real_##symbol, detail, a, b, c, d, 0, 0, 0); \
    }
#define DEFINE_SEMAPHORE_WAIT(symbol, may_try, may_be_cancelled)                        \
    static struct acquirer acquirer_##symbol;                                           \
    WRAPPER long wrap_##symbol(long a, long b, long c)                                  \
    {                                                                                   \
        return await_semaphore(&acquirer_##symbol, may_try, may_be_cancelled, a, b, c); \
    }
#define LIST(symbol, body, detail, is_selective) WRAPPER_ROW(symbol, NULL, is_selective)
#define LIST_SEMAPHORE_WAIT(symbol, ...) ACQUIRER_ROW(symbol)
#define PREPARE(symbol, ...) acquirer_prepare(&acquirer_##symbol, #symbol, "sem_trywait");

EACH_FUNCTION(DEFINE)
EACH_SEMAPHORE_WAIT(DEFINE_SEMAPHORE_WAIT)

static const struct typed_import rows[] = {EACH_FUNCTION(LIST)
                                               EACH_SEMAPHORE_WAIT(LIST_SEMAPHORE_WAIT)};

const struct wrapper_table waker_wrappers = {rows, SLED_COUNT(rows)};

void wakers_prepare(void)
{
    condition_waiters = find_condition_waiters();
    original_testcancel = original_of("pthread_testcancel");
    EACH_SEMAPHORE_WAIT(PREPARE)
}
