/* Uses up processor time, at the same rate on any machine. */
#ifndef TESTSUITE_SPIN_H
#define TESTSUITE_SPIN_H

#include <time.h>

static inline __attribute__((always_inline)) void spin_for_ns(long ns)
{
    struct timespec start, now;

    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000000 + now.tv_nsec - start.tv_nsec < ns);
}

#endif
