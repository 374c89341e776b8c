/* Usage: app JOB SIZE. Does a job that makes SIZE calls of `unit`, or of libraries' `run`, and then
   prints its peak memory in K. */
#include "traced.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_barrier_t barrier;

TRACED static void unit(long more)
{
    if (more)
        unit(more - 1);
    NOT_A_TAIL_CALL();
}

UNTRACED static void *live(void *unused)
{
    unit(0);
    pthread_barrier_wait(&barrier);
    return unused;
}

UNTRACED static void run_threads(long total, long at_once)
{
    static pthread_t threads[10000];
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    pthread_barrier_init(&barrier, NULL, (unsigned)at_once);
    for (; total > 0; total -= at_once) {
        for (long i = 0; i < at_once; i++)
            if (pthread_create(&threads[i], &small, live, NULL) != 0)
                abort();
        for (long i = 0; i < at_once; i++)
            pthread_join(threads[i], NULL);
    }
}

UNTRACED static void run_libraries(long count)
{
    for (long i = 0; i < count; i++) {
        char name[64];

        snprintf(name, sizeof name, "./lib%04ld.so", i);
        ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "run"))();
    }
}

UNTRACED int main(int argc, char **argv)
{
    const long size = strtol(argv[argc - 1], NULL, 10);
    FILE *status = fopen("/proc/self/status", "r");

    if (strcmp(argv[1], "relay") == 0)
        run_threads(size, 1);
    if (strcmp(argv[1], "crowd") == 0)
        run_threads(size, size);
    if (strcmp(argv[1], "libraries") == 0)
        run_libraries(size);
    if (strcmp(argv[1], "depth") == 0)
        unit(size - 1);
    if (strcmp(argv[1], "once") == 0)
        unit(0);
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    fclose(status);
    return 0;
}
