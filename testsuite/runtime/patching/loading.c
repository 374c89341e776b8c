/* Usage: app ROUNDS THREADS LIBRARY…. Each thread opens, runs and closes each plugin_library.c.
   Prints the sum of the results, and how many of the runs were at the address of the one before. */
#include "traced.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static char **libraries;
static long rounds;
static atomic_long sum, repeats;

TRACED static void *load_all(void *unused)
{
    int (*previous)(void) = NULL;

    for (long round = 0; round < rounds; round++) {
        for (char **name = libraries; *name; name++) {
            void *library = dlopen(*name, RTLD_NOW);

            if (!library)
                abort();

            int (*run)(void) = (int (*)(void))dlsym(library, "run");

            sum += run();
            repeats += run == previous;
            previous = run;
            dlclose(library);
        }
    }
    return unused;
}

UNTRACED int main(int argc, char **argv)
{
    pthread_t threads[16];
    const long count = argc > 3 ? strtol(argv[2], NULL, 10) : 0;

    rounds = strtol(argv[1], NULL, 10);
    libraries = argv + 3;
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, load_all, NULL);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%ld\n", sum + 0);
    fprintf(stderr, "%ld\n", repeats + 0);
    return 0;
}
