/* Scenarios with many threads or children. COUNT in the environment sizes them. */
#include "scenario.h"

#include <pthread.h>
#include <sled/sled.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t barrier;

UNTRACED static long setting(const char *name)
{
    return strtol(getenv(name) ?: "0", NULL, 10);
}

TRACED static void leaf(void)
{
}

TRACED static void last_call(void)
{
}

TRACED static void busy_call(void)
{
}

UNTRACED static pthread_t start(void *(*body)(void *))
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    assert(pthread_create(&thread, &attributes, body, NULL) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

TRACED static void *member(void *unused)
{
    for (long i = setting("CALLS"); i; i--)
        leaf();
    last_call();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

TRACED static void *latecomer(void *unused)
{
    for (long i = setting("BUSY"); i; i--)
        busy_call();
    return unused;
}

/* Once all have made their calls, one more thread makes many. Prints the peak of memory, in K. */
SCENARIO void crowd(void)
{
    const long count = setting("COUNT");
    pthread_t threads[count];
    struct rusage usage;

    pthread_barrier_init(&barrier, NULL, count + 1);
    for (long i = 0; i < count; i++)
        threads[i] = start(member);
    pthread_barrier_wait(&barrier);
    pthread_join(start(latecomer), NULL);
    if (getenv("SNAPSHOT"))
        assert(sled_snapshot(NULL) == 0);
    if (getenv("EXIT_EARLY"))
        exit(0);
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

UNTRACED static long count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    long count = 0;

    for (char line[1024]; fgets(line, sizeof line, maps);)
        count += strstr(line, "trace.sled") != NULL;
    fclose(maps);
    return count;
}

/* After each of two equal rounds, prints the trace's size and how often it is mapped. */
SCENARIO void churn(void)
{
    for (int round = 0; round < 2; round++) {
        struct stat status;

        for (long i = setting("COUNT"); i; i--)
            pthread_join(start(latecomer), NULL);
        stat("trace.sled", &status);
        printf("%ld %ld\n", (long)status.st_size, count_mappings());
    }
}

SCENARIO void children(void)
{
    for (int way = 0; way < 3; way++) {
        if (fork() == 0) {
            leaf();
            if (way == 0)
                exit(0);
            if (way == 1)
                execl("/bin/true", "true", NULL);
            _exit(0);
        }
        wait(NULL);
    }
}
