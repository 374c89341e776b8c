/* What glibc's locks tell of their holders and waiters. Other threads change them meanwhile, so
   each answer is of one moment. Nothing here writes to a lock. */
#ifndef SLED_BLOCKING_LOCK_WORDS_H
#define SLED_BLOCKING_LOCK_WORDS_H

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

#define PEEK(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)

enum {
    /* In a mutex's kind. */
    MUTEX_TYPE = 3,
    MUTEX_ROBUST = 16,
    MUTEX_INHERITS = 32,
    MUTEX_IS_SHARED = 128,
    /* In its lock word, unless that holds a tid. A priority ceiling lies above them. */
    MUTEX_TAKEN = 1,
    MUTEX_AWAITED = 2,

    /* In a rwlock's word of readers, below their count. */
    RWLOCK_WRITE_PHASE = 1,
    RWLOCK_HAS_WRITER = 2, /* one that holds it, or is next */
    RWLOCK_READER = 8,
    RWLOCK_WRITERS_SLEEP = 2, /* in the writers' futex */

    CONDITION_WAITER = 8, /* flags lie below the count */
};

static inline int mutex_type(const pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__kind) & MUTEX_TYPE;
}

static inline bool mutex_word_is_tid(const pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__kind) & (MUTEX_ROBUST | MUTEX_INHERITS);
}

/* Of one whose word is no tid. */
static inline bool ordinary_mutex_is_taken(const pthread_mutex_t *mutex)
{
    return PEEK(mutex->__data.__lock) & (MUTEX_TAKEN | MUTEX_AWAITED);
}

static inline bool mutex_is_taken(const pthread_mutex_t *mutex)
{
    return mutex_word_is_tid(mutex) ? PEEK(mutex->__data.__lock) & FUTEX_TID_MASK
                                    : ordinary_mutex_is_taken(mutex);
}

static inline int mutex_holder(const pthread_mutex_t *mutex)
{
    return mutex_word_is_tid(mutex) ? PEEK(mutex->__data.__lock) & FUTEX_TID_MASK
                                    : PEEK(mutex->__data.__owner);
}

/* One test for every kind: if false, it has none. */
static inline bool mutex_may_have_waiters(const pthread_mutex_t *mutex)
{
    return (unsigned)PEEK(mutex->__data.__lock) & (FUTEX_WAITERS | MUTEX_AWAITED);
}

static inline bool mutex_has_waiters(const pthread_mutex_t *mutex)
{
    return (unsigned)PEEK(mutex->__data.__lock) &
           (mutex_word_is_tid(mutex) ? FUTEX_WAITERS : MUTEX_AWAITED);
}

static inline int rwlock_writer(const pthread_rwlock_t *lock)
{
    return PEEK(lock->__data.__cur_writer);
}

static inline bool rwlock_would_block(const pthread_rwlock_t *lock, bool to_write)
{
    const unsigned word = PEEK(lock->__data.__readers);
    const bool prefers_writers =
        lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;

    if (to_write)
        return word & RWLOCK_HAS_WRITER || word >= RWLOCK_READER;
    return word & RWLOCK_HAS_WRITER && (word & RWLOCK_WRITE_PHASE || prefers_writers);
}

/* As its holder sees it. */
static inline bool rwlock_has_waiters(const pthread_rwlock_t *lock)
{
    const unsigned word = PEEK(lock->__data.__readers);

    if (!rwlock_writer(lock))
        return word & RWLOCK_HAS_WRITER;
    return word >= RWLOCK_READER || PEEK(lock->__data.__writers_futex) & RWLOCK_WRITERS_SLEEP;
}

/* `index` is that of the word that counts them, which differs between versions of glibc. */
static inline bool condition_has_waiters(const pthread_cond_t *condition, size_t index)
{
    return PEEK(((const unsigned *)condition)[index]) >= CONDITION_WAITER;
}

/* With 64-bit atomics, one word holds the waiters above the value. */
static inline uint32_t semaphore_value(const sem_t *semaphore)
{
    return (uint32_t)PEEK(*(const uint64_t *)semaphore);
}

static inline bool semaphore_has_waiters(const sem_t *semaphore)
{
    return PEEK(*(const uint64_t *)semaphore) >> 32;
}

/* Whether one more arrival opens it. */
static inline bool barrier_is_nearly_full(const pthread_barrier_t *barrier)
{
    const struct {
        unsigned arrivals, round, parties;
    } *words = (const void *)barrier;

    return words->parties && (PEEK(words->arrivals) + 1) % words->parties == 0;
}

#endif
