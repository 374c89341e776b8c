/* Calls 3,000 functions evenly. Arguments: rounds, how many threads run at once, and how many times
   those are replaced by new ones. The threads share the rounds. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// clang-format off
#define TEN(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7) m(n##8) m(n##9)
#define HUNDRED(m, n) \
    TEN(m, n##0) TEN(m, n##1) TEN(m, n##2) TEN(m, n##3) TEN(m, n##4) \
    TEN(m, n##5) TEN(m, n##6) TEN(m, n##7) TEN(m, n##8) TEN(m, n##9)
#define THOUSAND(m, n) \
    HUNDRED(m, n##0) HUNDRED(m, n##1) HUNDRED(m, n##2) HUNDRED(m, n##3) HUNDRED(m, n##4) \
    HUNDRED(m, n##5) HUNDRED(m, n##6) HUNDRED(m, n##7) HUNDRED(m, n##8) HUNDRED(m, n##9)
#define ALL(m) THOUSAND(m, 1) THOUSAND(m, 2) THOUSAND(m, 3)

/* Each waits some 15 cycles for the last. With less to do, the time is that of predicting the calls,
   which differs by a third between two builds. */
#define DEFINE(n) __attribute__((noipa)) static double f##n(double x) { return 3 - 2.5 / x; }
#define CALL(n) x = f##n(x);
// clang-format on

enum {
    MOST_THREADS = 256,
};

ALL(DEFINE)

static long rounds_each;

/* NOLINTNEXTLINE(readability-function-size): one call of each function */
static void *work(void *result)
{
    double x = 7;

    for (long round = 0; round < rounds_each; round++) {
        ALL(CALL)
    }
    *(double *)result = x;
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    double results[MOST_THREADS], sum = 0;
    const long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    const long generations = argc == 4 ? strtol(argv[3], NULL, 10) : 0;

    if (count < 1 || count > MOST_THREADS || generations < 1)
        return 2;
    rounds_each = strtol(argv[1], NULL, 10) / count / generations;
    for (long generation = 0; generation < generations; generation++) {
        for (long i = 0; i < count; i++)
            if (pthread_create(&threads[i], NULL, work, &results[i]) != 0)
                return 1;
        for (long i = 0; i < count; i++) {
            pthread_join(threads[i], NULL);
            sum += results[i];
        }
    }
    printf("%a\n", sum);
    return 0;
}
