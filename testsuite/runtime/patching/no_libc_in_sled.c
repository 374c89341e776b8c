/* Scenarios at the edges of what a sled may do. */
#include "scenario.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sled/sled.h>
#include <sys/wait.h>
#include <unistd.h>

TRACED double add(double a, double b)
{
    return a + b;
}

SCENARIO void child_adds(void)
{
    if (fork() == 0) {
        printf("%g\n", add(1.5, 2.25));
        exit(0);
    }
    wait(NULL);
}

static sem_t go, went;

UNTRACED static void *add_twice(void *unused)
{
    for (int i = 0; i < 2; i++) {
        sem_wait(&go);
        add(1, 2);
        sem_post(&went);
    }
    return unused;
}

SCENARIO void truncates(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, add_twice, NULL);
    for (int i = 0; i < 2; i++) {
        if (sled_start("output=trace.sled quiet=1 only=add") != 0)
            abort();
        sem_post(&go);
        sem_wait(&went);
        sled_stop();
        if (i == 0 && truncate("trace.sled", 0) != 0)
            abort();
    }
    pthread_join(thread, NULL);
}

static jmp_buf target;

TRACED void fails(void)
{
    longjmp(target, 1);
}

SCENARIO void catches(void)
{
    if (!setjmp(target))
        fails();
    sled_marker(NULL, sled_string_create("caught"));
    add(1, 2);
    NOT_A_TAIL_CALL();
}

SCENARIO void forks_then_starts(void)
{
    if (fork() == 0) {
        sled_start("output=trace.sled quiet=1 only=typo");
        exit(0);
    }
    wait(NULL);
}
