/* Scenarios for the flight recorder. COUNT in the environment sizes them. */
#include "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sled/sled.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static long count;
static sem_t ready;
static volatile bool finished;
static jmp_buf escape;

UNTRACED __attribute__((constructor)) static void read_count(void)
{
    count = strtol(getenv("COUNT") ?: "1", NULL, 10);
}

TRACED static void step(long number)
{
    (void)number;
}

TRACED static void filler(void)
{
}

TRACED static void on_signal(int number)
{
    (void)number;
    if (write(STDOUT_FILENO, "handled\n", 8) != 8)
        abort();
}

UNTRACED static void before_runtime(int argc, char **argv)
{
    if (strcmp(argv[argc - 1], "already-handled") == 0)
        signal(SIGUSR2, on_signal);
}

__attribute__((used, section(".preinit_array"))) static void (*early)(int,
                                                                      char **) = before_runtime;

/* Then does what THEN says. */
TRACED static void climb(void)
{
    const char *then = getenv("THEN") ?: "";

    for (long i = 0; i < count; i++)
        step(i);
    if (strcmp(then, "handle") == 0)
        signal(SIGUSR2, on_signal);
    if (strcmp(then, "signal") == 0 || strcmp(then, "handle") == 0)
        raise(SIGUSR2);
    else if (strcmp(then, "ask") == 0)
        printf("%d\n", sled_snapshot(getenv("SNAPSHOT")));
    else if (strcmp(then, "fault") == 0)
        raise(SIGSEGV);
    else if (strcmp(then, "kill") == 0)
        raise(SIGKILL);
}

SCENARIO void steps(void)
{
    climb();
    NOT_A_TAIL_CALL();
}

SCENARIO void asks_often(void)
{
    for (long i = 0; i < count; i++)
        printf("%d\n", sled_snapshot(NULL));
    step(0);
    NOT_A_TAIL_CALL();
}

TRACED static void pair(void)
{
    filler();
    filler();
    NOT_A_TAIL_CALL();
}

TRACED static void *spin(void *unused)
{
    pair();
    sem_post(&ready);
    while (!finished)
        pair();
    return unused;
}

TRACED static void *brief(void *number)
{
    step((long)number);
    return NULL;
}

UNTRACED static void run_brief_thread(long number)
{
    pthread_t thread;

    pthread_create(&thread, NULL, brief, (void *)number);
    pthread_join(thread, NULL);
}

SCENARIO void busy(void)
{
    pthread_t threads[2];

    for (long i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, spin, NULL);
        sem_wait(&ready);
    }
    for (long i = 0; i < count; i++) {
        run_brief_thread(i);
        assert(sled_snapshot(NULL) == 0);
    }
    finished = true;
    for (long i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

UNTRACED static void *interrupt(void *unused)
{
    while (!finished) {
        sled_pause();
        usleep(100);
        sled_resume();
        usleep(100);
    }
    return unused;
}

SCENARIO void busy_with_pauses(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, interrupt, NULL);
    busy();
    pthread_join(thread, NULL);
}

TRACED static void descend(long levels)
{
    if (levels > 1)
        descend(levels - 1);
    else
        for (long i = 0; i < 100000; i++)
            step(i);
    if (levels == 1)
        raise(SIGKILL);
    NOT_A_TAIL_CALL();
}

SCENARIO void deep(void)
{
    descend(count);
    NOT_A_TAIL_CALL();
}

SCENARIO void relay(void)
{
    for (long i = 0; i < count; i++)
        run_brief_thread(i);
}

/* Request 0 is quick. The rest work first and wait afterwards, so their last rate says nothing. */
TRACED static void handle(long request, useconds_t wait)
{
    if (!request)
        return;
    for (long i = 0; i < count; i++)
        step(i);
    usleep(wait);
    if (request < 0)
        longjmp(escape, 1);
}

TRACED static void *bystander(void *unused)
{
    sem_post(&ready);
    pause();
    return unused;
}

SCENARIO void serves(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, bystander, NULL);
    sem_wait(&ready);
    handle(0, 0);
    handle(4242, 300000);
    handle(0, 0);
    NOT_A_TAIL_CALL();
}

SCENARIO void all_slow(void)
{
    for (long i = 0; i < 5; i++)
        handle(i + 1, 2000);
}

SCENARIO void jumps(void)
{
    if (!setjmp(escape))
        handle(-1, 2000);
    filler();
    NOT_A_TAIL_CALL();
}

/* Standard error is the fifo `errors`. While that is full, the saver cannot get past its first
   message, and so cannot begin the second snapshot. */
SCENARIO void outruns(void)
{
    const int errors = open("errors", O_RDWR | O_NONBLOCK);
    char bytes[4096] = {0};

    while (write(errors, bytes, sizeof bytes) > 0) {
    }
    handle(1, 2000);
    handle(2, 2000);
    for (long i = 0; i < 100000; i++)
        filler();
    assert(access("trace.sled.snap2", F_OK) != 0);
    while (read(errors, bytes, sizeof bytes) > 0) {
    }
}

SCENARIO void restarts(void)
{
    for (long i = 0; i < 5; i++) {
        assert(sled_start("slow=handle@1ms output=trace.sled quiet=1") == 0);
        handle(i + 1, 2000);
        assert(sled_stop() == 0);
    }
}

SCENARIO void forks(void)
{
    handle(1, 2000);
    if (fork() == 0) {
        handle(2, 2000);
        exit(0);
    }
    wait(NULL);
}

SCENARIO void pauses(void)
{
    for (long i = 0; i < 50; i++) {
        step(i);
        sled_pause();
        for (long j = 0; j < 5000; j++)
            filler();
        sled_resume();
    }
}
