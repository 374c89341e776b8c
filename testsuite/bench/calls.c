/* calls COUNT THREADS: each thread calls a tiny function COUNT times. Prints the slowest thread's
   nanoseconds per call. With -DFLOOR, two rdtsc take the place of the call. With -DIN_TURN, every
   other call is to a second function. The argument counts down to 1, times -DFACTOR. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MAX_THREADS 2
#define NEVER __attribute__((no_instrument_function))

#ifndef FACTOR
#define FACTOR 1
#endif

static long count;
static pthread_barrier_t all_ready;

__attribute__((noinline)) long tiny(long value)
{
    __asm__ volatile("" : "+r"(value));
    return value + 1;
}

#ifdef IN_TURN
__attribute__((noinline)) long other(long value)
{
    __asm__ volatile("" : "+r"(value));
    return value + 2;
}
#endif

NEVER static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

NEVER static void *time_calls(void *ns_per_call)
{
    pthread_barrier_wait(&all_ready);

    const double start = now_ns();

    for (long left = count; left > 0; left--) {
#ifdef FLOOR
        __asm__ volatile("rdtsc\nrdtsc" ::: "rax", "rdx");
#elif defined IN_TURN
        (left % 2 ? tiny : other)(left);
#else
        tiny((long)((unsigned long)left * (unsigned long)FACTOR));
#endif
    }
    *(double *)ns_per_call = (now_ns() - start) / (double)count;
    return NULL;
}

NEVER int main(int argc, char **argv)
{
    const int thread_count = argc == 3 ? atoi(argv[2]) : 0;
    pthread_t threads[MAX_THREADS];
    double times[MAX_THREADS], slowest = 0;

    if (thread_count < 1 || thread_count > MAX_THREADS)
        return 2;
    count = atol(argv[1]);
    pthread_barrier_init(&all_ready, NULL, (unsigned)thread_count);
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, time_calls, &times[i]);
    for (int i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        slowest = times[i] > slowest ? times[i] : slowest;
    }
    printf("%f\n", slowest);
    return 0;
}
