/* Scenarios for mode=profile. COUNT in the environment sizes them. */
#include "scenario.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

static long count;

UNTRACED __attribute__((constructor)) static void read_count(void)
{
    count = strtol(getenv("COUNT") ?: "1", NULL, 10);
}

UNTRACED static long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

TRACED static void leaf(void)
{
}

/* Returns a time that it surely took. */
TRACED static long lasts(long ns)
{
    const long start = now();
    long taken = 0;

    while (taken < ns)
        taken = now() - start;
    return taken;
}

/* Prints bounds on each call's duration. The leaves spread the calls over many buffers. */
SCENARIO void durations(void)
{
    for (long i = 0; i < 200; i++) {
        const long start = now(), inside = lasts(10000 + i * i * 20), outside = now() - start;

        printf("%ld %ld\n", inside, outside);
        for (long j = 0; j < 300; j++)
            leaf();
    }
}

TRACED static void *work(void *unused)
{
    for (long i = 0; i < count; i++)
        leaf();
    return unused;
}

SCENARIO void crowds(void)
{
    pthread_t threads[8];

    for (int round = 0; round < 25; round++) {
        for (int i = 0; i < 8; i++)
            pthread_create(&threads[i], NULL, work, NULL);
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
    }
}

TRACED static void right(long levels);

/* Every call has a path of its own. */
TRACED static void left(long levels)
{
    if (levels) {
        left(levels - 1);
        right(levels - 1);
    }
    NOT_A_TAIL_CALL();
}

TRACED static void right(long levels)
{
    if (levels) {
        left(levels - 1);
        right(levels - 1);
    }
    NOT_A_TAIL_CALL();
}

SCENARIO void branches(void)
{
    left(count);
    right(count);
    NOT_A_TAIL_CALL();
}

/* Prints its peak resident memory, in K. */
SCENARIO void long_run(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];

    work(NULL);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    fclose(status);
}
