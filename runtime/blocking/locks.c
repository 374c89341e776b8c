/* A lock that is free is taken with no event. So is one released that no thread waits for. */
#include "blocking/locks.h"

#include "blocking/lock_events.h"
#include "blocking/originals.h"
#include "blocking/outcome.h"

#include <errno.h>

enum lock_type {
    MUTEX,
    C11_MUTEX, /* glibc's mtx_t is a pthread_mutex_t */
    TO_READ,
    TO_WRITE,
};

extern const char single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

static any_function *original_timedlock;

WRAPPER_BODY bool is_mutex(enum lock_type type)
{
    return type == MUTEX || type == C11_MUTEX;
}

/* With one thread a look is as sure as a try, and libc's lock then needs no atomic instruction. */
WRAPPER_BODY bool has_no_rivals(const pthread_mutex_t *mutex)
{
    return &single_threaded && single_threaded && !(mutex->__data.__kind & MUTEX_IS_SHARED);
}

WRAPPER_BODY bool mutex_would_block(const pthread_mutex_t *mutex)
{
    return mutex_is_taken(mutex) &&
           !(mutex_type(mutex) == PTHREAD_MUTEX_RECURSIVE && mutex_is_mine(mutex));
}

/* False if the lock may have to be waited for. Otherwise the call is over, with `*result`. */
WRAPPER_BODY bool take_at_once(const struct acquirer *acquirer, enum lock_type type, bool may_try,
                               long *result, long a, long b, long c)
{
    const pthread_mutex_t *mutex = (const void *)a;

    if (!may_try || !acquirer_may_try(acquirer) || (is_mutex(type) && has_no_rivals(mutex))) {
        if (is_mutex(type) ? mutex_would_block(mutex)
                           : rwlock_would_block((const void *)a, type == TO_WRITE))
            return false;
        *result = acquirer->wrapped.real(a, b, c);
        return true;
    }
    /* pthread_mutex_trylock would leave one that cannot be recovered locked for ever. */
    if (type == MUTEX && UNLIKELY(mutex->__data.__kind & MUTEX_ROBUST)) {
        if (mutex_would_block(mutex))
            return false;
        *result = original_timedlock(a, &(const struct timespec){0});
        return (int)*result != ETIMEDOUT;
    }
    *result = acquirer->attempt(a);
    return (int)*result == 0;
}

WRAPPER_BODY long acquire(const struct acquirer *acquirer, enum lock_type type, bool may_try,
                          long a, long b, long c)
{
    struct libcall call;
    long result = 0;

    if (LIKELY(take_at_once(acquirer, type, may_try, &result, a, b, c))) {
        libcall_pass(acquirer->wrapped.function);
        return result;
    }

    const void *lock = (const void *)a;
    const int holder = is_mutex(type) ? mutex_holder(lock) : rwlock_writer(lock);
    const bool is_recorded = libcall_enter(&call, acquirer->wrapped.function);

    if (is_recorded)
        note_lock_wait(&call, is_mutex(type) ? SLED_LOCK_MUTEX : SLED_LOCK_RWLOCK, lock, holder,
                       NULL);
    result = acquirer->wrapped.real(a, b, c);
    if (is_recorded)
        outcome_of_error(&call, -1, type == C11_MUTEX ? error_of_c11((int)result) : (int)result);
    libcall_leave(&call);
    return result;
}

WRAPPER_BODY long release(const struct wrapped *wrapped, enum lock_type type, long a)
{
    const void *lock = (const void *)a;

    if (is_mutex(type) && UNLIKELY(mutex_may_have_waiters(lock)))
        note_mutex_release(lock);
    if (!is_mutex(type) && UNLIKELY(rwlock_has_waiters(lock)))
        note_wake(SLED_LOCK_RWLOCK, lock, SLED_WAKE_ALL);

    const long result = wrapped->real(a);

    libcall_pass(wrapped->function);
    return result;
}

static struct acquirer acquirer_pthread_mutex_lock;
static struct wrapped real_pthread_mutex_unlock;

WRAPPER __attribute__((noinline)) long lock_any_mutex(long mutex)
{
    return acquire(&acquirer_pthread_mutex_lock, MUTEX, true, mutex, 0, 0);
}

WRAPPER __attribute__((noinline)) long unlock_any_mutex(long mutex)
{
    return release(&real_pthread_mutex_unlock, MUTEX, mutex);
}

/* Apart, so that a process with one thread needs no frame. */
WRAPPER JUMPS_ON __attribute__((noinline)) long try_ordinary_mutex(long mutex)
{
    const struct acquirer *acquirer = &acquirer_pthread_mutex_lock;

    if (LIKELY(acquirer_may_try(acquirer) && !(int)acquirer->attempt(mutex)))
        return 0;
    return lock_any_mutex(mutex);
}

/* These two are by far the most used, so they deal with a free, ordinary mutex themselves. */
WRAPPER JUMPS_ON long wrap_pthread_mutex_lock(long a)
{
    const pthread_mutex_t *mutex = (const void *)a;

    if (UNLIKELY(libcall_may_follow_jump() || mutex_word_is_tid(mutex)))
        return lock_any_mutex(a);
    if (LIKELY(has_no_rivals(mutex) && !ordinary_mutex_is_taken(mutex)))
        return acquirer_pthread_mutex_lock.wrapped.real(a);
    return try_ordinary_mutex(a);
}

WRAPPER JUMPS_ON long wrap_pthread_mutex_unlock(long a)
{
    if (UNLIKELY(libcall_may_follow_jump() || mutex_may_have_waiters((const void *)a)))
        return unlock_any_mutex(a);
    return real_pthread_mutex_unlock.real(a);
}

#define TIMED deadline_is_valid(CLOCK_REALTIME, (const void *)b)
#define CLOCKED deadline_is_valid((clockid_t)b, (const void *)c)

/* The symbol, the type, the function that tries the lock, and whether it may be tried. */
#define EACH_ACQUIRER(ROW)                                                                   \
    ROW(pthread_mutex_timedlock, MUTEX, pthread_mutex_trylock, true)                         \
    ROW(pthread_mutex_clocklock, MUTEX, pthread_mutex_trylock, clock_is_valid((clockid_t)b)) \
    ROW(mtx_lock, C11_MUTEX, mtx_trylock, true)                                              \
    ROW(mtx_timedlock, C11_MUTEX, mtx_trylock, true)                                         \
    ROW(pthread_rwlock_rdlock, TO_READ, pthread_rwlock_tryrdlock, true)                      \
    ROW(pthread_rwlock_timedrdlock, TO_READ, pthread_rwlock_tryrdlock, TIMED)                \
    ROW(pthread_rwlock_clockrdlock, TO_READ, pthread_rwlock_tryrdlock, CLOCKED)              \
    ROW(pthread_rwlock_wrlock, TO_WRITE, pthread_rwlock_trywrlock, true)                     \
    ROW(pthread_rwlock_timedwrlock, TO_WRITE, pthread_rwlock_trywrlock, TIMED)               \
    ROW(pthread_rwlock_clockwrlock, TO_WRITE, pthread_rwlock_trywrlock, CLOCKED)

#define EACH_RELEASER(ROW)     \
    ROW(mtx_unlock, C11_MUTEX) \
    ROW(pthread_rwlock_unlock, TO_READ)

#define DEFINE_ACQUIRER(symbol, type, attempt, may_try)             \
    static struct acquirer acquirer_##symbol;                       \
    WRAPPER long wrap_##symbol(long a, long b, long c)              \
    {                                                               \
        return acquire(&acquirer_##symbol, type, may_try, a, b, c); \
    }
#define DEFINE_RELEASER(symbol, type)            \
    static struct wrapped real_##symbol;         \
    WRAPPER long wrap_##symbol(long a)           \
    {                                            \
        return release(&real_##symbol, type, a); \
    }
#define LIST_ACQUIRER(symbol, ...) ACQUIRER_ROW(symbol)
#define LIST_RELEASER(symbol, type) WRAPPER_ROW(symbol, NULL, true)
#define PREPARE(symbol, type, attempt, may_try) \
    if (is_mutex(type) || may_try_rwlocks)      \
        acquirer_prepare(&acquirer_##symbol, #symbol, #attempt);

EACH_ACQUIRER(DEFINE_ACQUIRER)
EACH_RELEASER(DEFINE_RELEASER)

static const struct typed_import rows[] = {ACQUIRER_ROW(pthread_mutex_lock) WRAPPER_ROW(
    pthread_mutex_unlock, NULL, true) EACH_ACQUIRER(LIST_ACQUIRER) EACH_RELEASER(LIST_RELEASER)};

const struct wrapper_table lock_wrappers = {rows, SLED_COUNT(rows)};

void locks_prepare(void)
{
    /* Before 2.30, which added this function, trying one of glibc's rwlocks could hang others. */
    const bool may_try_rwlocks = original_of("pthread_rwlock_clockrdlock");

    original_timedlock = original_of("pthread_mutex_timedlock");
    PREPARE(pthread_mutex_lock, MUTEX, pthread_mutex_trylock, true)
    EACH_ACQUIRER(PREPARE)
}
