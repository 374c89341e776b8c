/* Locks that are free, contended for certain, or misused. */
#define _GNU_SOURCE
#include "asleep.h"
#include "scenario.h"

#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <string.h>
#include <threads.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static mtx_t c11_mutex;
static sem_t semaphore;
static int word;
static const struct timespec long_ago = {1, 0}, far_off = {INT32_MAX, 0}, invalid = {0, -1};

INLINED void make_mutex(int type, int robustness, int protocol)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    assert(!pthread_mutex_init(&mutex, &attributes));
}

TRACED static void take_free_locks(void)
{
    for (int robustness = 0; robustness < 2; robustness++) {
        make_mutex(PTHREAD_MUTEX_RECURSIVE, robustness, PTHREAD_PRIO_NONE);
        assert(!pthread_mutex_lock(&mutex) && !pthread_mutex_lock(&mutex));
        assert(!pthread_mutex_timedlock(&mutex, &long_ago));
        assert(!pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &long_ago));
        for (int i = 0; i < 4; i++)
            assert(!pthread_mutex_unlock(&mutex));
    }
    assert(!pthread_rwlock_rdlock(&rwlock) && !pthread_rwlock_timedrdlock(&rwlock, &long_ago));
    assert(!pthread_rwlock_unlock(&rwlock) && !pthread_rwlock_unlock(&rwlock));
    assert(!pthread_rwlock_wrlock(&rwlock) && !pthread_rwlock_unlock(&rwlock));
    assert(!mtx_init(&c11_mutex, mtx_plain) && !mtx_lock(&c11_mutex) && !mtx_unlock(&c11_mutex));
    assert(!pthread_cond_signal(&condition) && !pthread_cond_broadcast(&condition));
    assert(!sem_init(&semaphore, 0, 0) && !sem_post(&semaphore) && !sem_wait(&semaphore));
}

static void *second_thread(void *unused)
{
    take_free_locks();
    return unused;
}

SCENARIO void uncontended(void)
{
    take_free_locks();
    pthread_join(start_thread(second_thread, NULL), NULL);
}

/* Runs `waiting` on a thread, and `waking` here once that sleeps on `object`. */
#define CONTEND(name, object, holding, waiting, waking)             \
    TRACED static void *name##_waiter(void *unused)                 \
    {                                                               \
        become_sleeper();                                           \
        waiting;                                                    \
        return unused;                                              \
    }                                                               \
    SCENARIO void name(void)                                        \
    {                                                               \
        holding;                                                    \
                                                                    \
        const pthread_t thread = start_thread(name##_waiter, NULL); \
                                                                    \
        UNTIL_ASLEEP_ON(object);                                    \
        waking;                                                     \
        pthread_join(thread, NULL);                                 \
    }

#define LOCK assert(!pthread_mutex_lock(&mutex))
#define UNLOCK assert(!pthread_mutex_unlock(&mutex))

CONTEND(plain, mutex, LOCK, LOCK, UNLOCK)
CONTEND(recursive, mutex, make_mutex(PTHREAD_MUTEX_RECURSIVE, 0, 0); LOCK; LOCK, LOCK, UNLOCK;
        UNLOCK)
CONTEND(robust, mutex, make_mutex(0, PTHREAD_MUTEX_ROBUST, 0); LOCK, LOCK, UNLOCK)
CONTEND(inheriting, mutex, make_mutex(0, 0, PTHREAD_PRIO_INHERIT); LOCK, LOCK, UNLOCK)
CONTEND(timed, mutex, LOCK, assert(!pthread_mutex_timedlock(&mutex, &far_off)), UNLOCK)
CONTEND(c11, c11_mutex, mtx_init(&c11_mutex, mtx_plain);
        mtx_lock(&c11_mutex), mtx_lock(&c11_mutex), mtx_unlock(&c11_mutex))
CONTEND(written, rwlock, pthread_rwlock_wrlock(&rwlock), pthread_rwlock_rdlock(&rwlock),
        pthread_rwlock_unlock(&rwlock))
CONTEND(rewritten, rwlock, pthread_rwlock_wrlock(&rwlock), pthread_rwlock_wrlock(&rwlock),
        pthread_rwlock_unlock(&rwlock))
CONTEND(being_read, rwlock, pthread_rwlock_rdlock(&rwlock), pthread_rwlock_wrlock(&rwlock),
        pthread_rwlock_unlock(&rwlock))
CONTEND(signalled, condition, , LOCK;
        pthread_cond_wait(&condition, &mutex), pthread_cond_signal(&condition))
CONTEND(posted, semaphore, sem_init(&semaphore, 0, 0), errno = EDOM;
        assert(!sem_wait(&semaphore) && errno == EDOM), sem_post(&semaphore))
CONTEND(gathered, barrier, pthread_barrier_init(&barrier, NULL, 2), pthread_barrier_wait(&barrier),
        pthread_barrier_wait(&barrier))
CONTEND(futex, word, , syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, NULL, NULL, 1),
        assert(syscall(SYS_futex, &word, FUTEX_WAKE_BITSET_PRIVATE, 1, NULL, NULL, 1) == 1))
/* The wait lets the other thread have the mutex, and must then wait to have it back. */
CONTEND(handed_over, mutex, LOCK, LOCK; sleeper = getpid(); UNTIL_ASLEEP_ON(condition);
        pthread_cond_broadcast(&condition); UNTIL_ASLEEP_ON(mutex);
        UNLOCK, pthread_cond_wait(&condition, &mutex))
CONTEND(hung, mutex, LOCK, LOCK, _exit(0))

#define SHOW(call) printf("%s: %s\n", #call, strerror(call))
#define SHOW_ERRNO(call) printf("%s: %s\n", #call, strerror((call) ? errno : 0))

static void *die_holding(void *unused)
{
    LOCK;
    return unused;
}

static void *find_it_lost(void *unused)
{
    SHOW(pthread_mutex_timedlock(&mutex, &long_ago));
    return unused;
}

SCENARIO void misused(void)
{
    pthread_join(start_thread(second_thread, NULL), NULL);
    make_mutex(PTHREAD_MUTEX_ERRORCHECK, 0, 0);
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &far_off));
    SHOW(pthread_mutex_timedlock(&mutex, &invalid));
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_cond_timedwait(&condition, &mutex, &long_ago));
    SHOW(pthread_mutex_unlock(&mutex));
    SHOW(pthread_rwlock_timedwrlock(&rwlock, &invalid));
    SHOW(pthread_rwlock_wrlock(&rwlock));
    SHOW(pthread_rwlock_rdlock(&rwlock));
    sem_post(&semaphore);
    SHOW_ERRNO(sem_timedwait(&semaphore, &invalid));
    SHOW_ERRNO(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &long_ago));
    SHOW_ERRNO(sem_timedwait(&semaphore, &long_ago));
}

SCENARIO void orphaned(void)
{
    for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; protocol++) {
        make_mutex(0, PTHREAD_MUTEX_ROBUST, protocol);
        pthread_join(start_thread(die_holding, NULL), NULL);
        SHOW(pthread_mutex_lock(&mutex));
        SHOW(pthread_mutex_unlock(&mutex));
        SHOW(pthread_mutex_lock(&mutex));
        pthread_join(start_thread(find_it_lost, NULL), NULL);
    }
}

TRACED static void clean_up(void *unused)
{
    (void)unused;
    UNLOCK;
    puts("cleaned up");
}

TRACED static void *cancelled_asleep(void *unused)
{
    become_sleeper();
    LOCK;
    pthread_cleanup_push(clean_up, NULL);
    pthread_cond_wait(&condition, &mutex);
    pthread_cleanup_pop(0);
    return unused;
}

TRACED static void *cancelled_at_once(void *unused)
{
    pthread_cancel(pthread_self());
    sem_wait(&semaphore);
    return unused;
}

SCENARIO void cancelled(void)
{
    const pthread_t thread = start_thread(cancelled_asleep, NULL);
    void *result;

    UNTIL_ASLEEP_ON(condition);
    assert(!pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED);
    sem_init(&semaphore, 0, 1);
    pthread_join(start_thread(cancelled_at_once, NULL), &result);
    assert(result == PTHREAD_CANCELED && !sem_trywait(&semaphore));
}

static long total;

TRACED static void *add(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc((size_t)i * 7 + 1);

        free(block);
        LOCK;
        total++;
        UNLOCK;
    }
    return unused;
}

SCENARIO void crowded(void)
{
    pthread_t threads[4];

    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(add, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert(total == 80000);
}

TRACED static int lock_by_jump(void)
{
    return pthread_mutex_lock(&mutex);
}

TRACED static int unlock_by_jump(void)
{
    return pthread_mutex_unlock(&mutex);
}

TRACED static int sleep_by_jump(void)
{
    return usleep(1);
}

SCENARIO void jumps(void)
{
    assert(!lock_by_jump() && !unlock_by_jump() && !sleep_by_jump());
}
