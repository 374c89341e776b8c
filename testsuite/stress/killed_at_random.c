/* Usage: app SLOWNESS SEED. Two threads count their calls in the file `counts`, until SIGKILL comes
   at a moment between start-up and SLOWNESS times 16 ms later. */
#include "traced.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static volatile long *counts;

TRACED static void left(void)
{
    counts[0]++;
}

TRACED static void right(void)
{
    counts[1]++;
}

UNTRACED static void *go_right(void *unused)
{
    for (;;)
        right();
    return unused;
}

UNTRACED static void before_runtime(int argc, char **argv)
{
    const int file = open("counts", O_RDWR | O_CREAT | O_TRUNC, 0600);
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    timer_t timer;

    if (ftruncate(file, 2 * sizeof *counts) != 0)
        abort();
    counts = mmap(NULL, 2 * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    const unsigned seed = (unsigned)strtoul(argv[argc - 1], NULL, 10);

    srandom(seed);

    const long slowness = strtol(argv[1], NULL, 10);
    const long scale = slowness * 500000L << random() % 6;

    /* On a busy machine, any wall time this short passes before the first call. Processor time does
       not, but is too coarse to land all over start-up. So they take turns. */
    timer_create(slowness > 1 || seed % 2 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &death,
                 &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1 + random() % scale}, NULL);
}

__attribute__((used, section(".preinit_array"))) static void (*early)(int,
                                                                      char **) = before_runtime;

int main(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, go_right, NULL);
    for (;;)
        left();
}
