/* app call|handler|lock ROUNDS STRETCHES: does one thing ROUNDS times in each stretch, for which
   callgrind then writes a count. Prints how often the handler ran. */
#include "traced.h"

#include <pthread.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

static long rounds, stretches, handled;

TRACED long tiny(long value)
{
    return value + 1;
}

/* It has sleds, as a handler in a program that is built with the plugin will. */
static void on_call(const struct sled_call *call, void *data)
{
    (void)call, (void)data;
    handled++;
}

UNTRACED static void make_calls(void)
{
    for (long i = 0; i < rounds; i++)
        tiny(i);
}

UNTRACED static void take_locks(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

    for (long i = 0; i < rounds; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

UNTRACED static void *measure(void *what)
{
    void (*const work)(void) = strcmp(what, "lock") == 0 ? take_locks : make_calls;

    for (long i = 0; i < stretches; i++) {
        CALLGRIND_ZERO_STATS;
        work();
        CALLGRIND_DUMP_STATS;
    }
    return NULL;
}

/* In a second thread, since libc and the wrappers spare a lone thread's locks some work. */
UNTRACED int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc != 4)
        return 2;
    rounds = atol(argv[2]);
    stretches = atol(argv[3]);
    if (strcmp(argv[1], "handler") == 0 && (sled_set_handler(on_call, NULL) || sled_patch("*") < 0))
        return 1;
    if (pthread_create(&thread, NULL, measure, argv[1]) || pthread_join(thread, NULL))
        return 1;
    printf("%ld\n", handled);
    return 0;
}
