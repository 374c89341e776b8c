/* A server whose rates and shares are known. Each round of 50 ms has one call of handle, which
   takes 20 ms in two calls of fetch, and one of rest. It keeps to the clock, so load does not slow
   it.

   Each argument is one of:
     worker  forks a second server        user  becomes user 4321
     hot     adds a thread that calls tiny without a pause
     hang    adds a thread that, after SIGURG, never returns from stall
     named   also calls oddly_named, whose name a test may overwrite
   It then prints its id. SIGUSR1 forks a worker, which prints its own; SIGUSR2 execs sleep; SIGALRM
   makes one call of linger, for 100 ms; and SIGQUIT makes it exit. */
#define _GNU_SOURCE
#include <grp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define UNTRACED __attribute__((always_inline)) static inline

enum {
    MILLISECOND = 1000000,
    USER = 4321,
    LONGEST_ROUNDS = 2400,
};

static struct timespec due;
static volatile sig_atomic_t asked, is_to_hang;
static volatile int sink;

UNTRACED void pass(long ms)
{
    due.tv_nsec += ms * MILLISECOND;
    due.tv_sec += due.tv_nsec / (1000 * MILLISECOND);
    due.tv_nsec %= 1000 * MILLISECOND;
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) != 0)
        continue;
}

TRACED void fetch(void)
{
    pass(10);
}

TRACED void handle(void)
{
    fetch();
    fetch();
    sink++;
}

TRACED void rest(void)
{
    pass(30);
}

TRACED void linger(void)
{
    clock_gettime(CLOCK_MONOTONIC, &due);
    pass(100);
}

TRACED void tiny(void)
{
    sink++;
}

TRACED void stall(void)
{
    for (;;)
        pause();
}

TRACED void oddly_named(void)
{
    sink++;
}

TRACED static void *be_hot(void *unused)
{
    for (;;)
        tiny();
    return unused;
}

TRACED static void *be_hung(void *unused)
{
    while (!is_to_hang)
        usleep(5000);
    stall();
    return unused;
}

static void take_note(int signal_number)
{
    if (signal_number == SIGURG)
        is_to_hang = 1;
    else
        asked = signal_number;
}

UNTRACED void introduce(void)
{
    printf("%d\n", getpid());
    fflush(stdout);
}

UNTRACED void obey(int signal_number)
{
    asked = 0;
    if (signal_number == SIGUSR1 && fork() == 0)
        introduce();
    if (signal_number == SIGUSR2)
        execlp("sleep", "sleep", "100", NULL);
    if (signal_number == SIGALRM)
        linger();
    if (signal_number == SIGQUIT)
        exit(0);
}

int main(int argc, char **argv)
{
    static const int signals[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGQUIT, SIGURG};
    pthread_t thread;
    int is_named = 0;

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        signal(signals[i], take_note);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "worker") == 0 && fork() != 0)
            break;
        if (strcmp(argv[i], "user") == 0 && (setgroups(0, NULL) || setgid(USER) || setuid(USER)))
            return 1;
        if (strcmp(argv[i], "hot") == 0)
            pthread_create(&thread, NULL, be_hot, NULL);
        if (strcmp(argv[i], "hang") == 0)
            pthread_create(&thread, NULL, be_hung, NULL);
        is_named |= strcmp(argv[i], "named") == 0;
    }
    introduce();
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (int round = 0; round < LONGEST_ROUNDS; round++) {
        handle();
        rest();
        if (is_named)
            oddly_named();
        if (asked)
            obey(asked);
    }
}
