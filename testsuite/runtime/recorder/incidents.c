/* Scenarios for incidents and retain=. Each call of handle has its number as its argument. */
#include "scenario.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 6,
    MILLISECOND = 1000,
};

static pthread_mutex_t cache = PTHREAD_MUTEX_INITIALIZER;
static sem_t inside, go, served;

UNTRACED static long setting(const char *name)
{
    return strtol(getenv(name) ?: "0", NULL, 10);
}

TRACED static void step(void)
{
}

TRACED static void filler(void)
{
}

UNTRACED static void fill(void)
{
    for (long i = 0; i < 100000; i++)
        filler();
}

TRACED static void handle(long number, void (*body)(long))
{
    body(number);
    NOT_A_TAIL_CALL();
}

UNTRACED static void await_snapshot(void)
{
    while (access("trace.sled.snap1", F_OK) != 0)
        usleep(MILLISECOND);
}

UNTRACED static void take_cache(long number)
{
    sem_post(&inside);
    pthread_mutex_lock(&cache);
    pthread_mutex_unlock(&cache);
    for (long i = 0; i < 100; i++)
        step();
    usleep(number % THREADS == 3 ? 250 * MILLISECOND : number % THREADS * 5 * MILLISECOND);
}

/* It then goes round its ring many times. */
TRACED static void *client(void *number)
{
    handle((long)number, take_cache);
    sem_post(&served);
    fill();
    return NULL;
}

TRACED static void evict(void)
{
    usleep(30 * MILLISECOND);
    NOT_A_TAIL_CALL();
}

UNTRACED static void stall(long first)
{
    pthread_t threads[THREADS];

    pthread_mutex_lock(&cache);
    for (long i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, client, (void *)(first + i));
        sem_wait(&inside);
    }
    evict();
    pthread_mutex_unlock(&cache);
    /* Nothing is set aside until a slow call has ended. */
    sem_wait(&served);
    fill();
    for (long i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    sem_init(&served, 0, 0);
}

SCENARIO void two_stalls(void)
{
    stall(0);
    await_snapshot();
    stall(THREADS);
}

UNTRACED static void await_go(long number)
{
    (void)number;
    sem_post(&inside);
    sem_wait(&go);
}

TRACED static void *straggler(void *unused)
{
    handle(0, await_go);
    return unused;
}

UNTRACED static void nap(long milliseconds)
{
    usleep(milliseconds * MILLISECOND);
}

UNTRACED static pthread_t start_straggler(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, straggler, NULL);
    sem_wait(&inside);
    return thread;
}

/* Call 0 spans three others, and ends only once the snapshot of those is there. */
SCENARIO void straggles(void)
{
    const pthread_t thread = start_straggler();

    for (long i = 11; i <= 13; i++)
        handle(i, nap);
    await_snapshot();
    fill();
    sem_post(&go);
    pthread_join(thread, NULL);
}

SCENARIO void exits_early(void)
{
    start_straggler();
    handle(11, nap);
}

/* A call ends only once the other thread has begun its next, so they overlap for ever. */
static sem_t turns[2];

UNTRACED static void pass_baton(long side)
{
    sem_post(&turns[!side]);
    nap(12);
    sem_wait(&turns[side]);
}

TRACED static void *runner(void *side)
{
    for (;;)
        handle((long)side, pass_baton);
    return NULL;
}

SCENARIO void overload(void)
{
    pthread_t threads[2];

    pthread_create(&threads[0], NULL, runner, (void *)0);
    sem_wait(&turns[1]);
    pthread_create(&threads[1], NULL, runner, (void *)1);
    await_snapshot();
    nap(100);
    _exit(0);
}

/* Takes as many milliseconds as each number in TIMES. The words there do other things. */
SCENARIO void series(void)
{
    for (char *word = strtok(getenv("TIMES"), ","); word; word = strtok(NULL, ",")) {
        if (strcmp(word, "swap") == 0) {
            await_snapshot();
            nap(100);
            assert(unlink("trace.sled.snap1") == 0);

            FILE *const file = fopen("trace.sled.snap1", "w");

            assert(file && fputs("precious", file) >= 0 && fclose(file) == 0);
        } else if (strcmp(word, "fill") == 0) {
            fill();
        } else {
            handle(strtol(word, NULL, 10), nap);
        }
    }
}

SCENARIO void stream(void)
{
    for (long i = setting("COUNT"); i; i--)
        handle(2, nap);
    handle(3, nap);
}
