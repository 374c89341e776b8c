/* handler COUNT: calls a tiny function COUNT times, and counts the calls in a handler of its own.
   Prints the nanoseconds per call. With -DWITHOUT_SLEDS, the handler has none. */
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MOST_FUNCTIONS 16

__attribute__((noipa)) long tiny(long value)
{
    return value + 1;
}

#ifdef WITHOUT_SLEDS
__attribute__((sled_never))
#endif
static void
on_call(const struct sled_call *call, void *counts)
{
    if (call->kind == SLED_CALL_ENTRY)
        ((long *)counts)[call->id % MOST_FUNCTIONS]++;
}

__attribute__((sled_never)) int main(int argc, char **argv)
{
    static long counts[MOST_FUNCTIONS];
    const long count = argc >= 2 ? atol(argv[1]) : 0;
    struct timespec start, end;

    if (count < 1 || sled_set_handler(on_call, counts) != 0 || sled_patch("*") < 1)
        return 2;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long left = count; left > 0; left--)
        tiny(left);
    clock_gettime(CLOCK_MONOTONIC, &end);
    sled_set_handler(NULL, NULL);
    printf("%f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
               (double)count);
    return counts[sled_function_at(tiny) % MOST_FUNCTIONS] != count;
}
