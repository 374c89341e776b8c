/* Prints the nanoseconds that one lock and unlock of a free mutex take. With a second argument,
   the process has a second thread, so that libc must use atomic instructions. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void *stand_by(void *unused)
{
    pause();
    return unused;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    pthread_t thread;

    if (argc > 2 && pthread_create(&thread, NULL, stand_by, NULL))
        return 1;
    usleep(1); /* a trace that has this call shows that waits=1 was at work */

    const double start = now();

    for (long i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
    printf("%f\n", (now() - start) / (double)count);
    return 0;
}
