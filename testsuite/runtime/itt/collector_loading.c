/* Reports to a collector or a JIT profiler at awkward moments; the argument picks one. With
   -DLIBRARY, a library that reports from its constructor and destructor. */
#include "itt_layout.h"
#include "traced.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sled/jit.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline __attribute__((always_inline)) void report(const char *name)
{
    SLED_TASK_BEGIN(name);
    SLED_TASK_END();
    sled_jit_register_code(1, name, name, 1);
}

#ifdef LIBRARY

void while_constructing(void);

static __attribute__((constructor)) void arrive(void)
{
    while_constructing();
    report("constructor");
}

static __attribute__((destructor)) void leave(void)
{
    if (getenv("CLOSING"))
        report("destructor");
}

#else

enum {
    LONG_ENOUGH_US = 100000 /* for another thread to reach a lock */
};

static sem_t ready, go;
static pthread_t thread;

static void *open_library(void *unused)
{
    return dlopen("./library.so", RTLD_NOW) ? unused : &thread;
}

void while_constructing(void)
{
    sem_post(&ready);
    usleep(LONG_ENOUGH_US);
}

void while_greeting(void)
{
    pthread_create(&thread, NULL, open_library, NULL);
    usleep(LONG_ENOUGH_US);
}

static void report_at_exit(void)
{
    report("exit");
    sled_pause();
}

static TRACED void work(void)
{
    __asm__ volatile("");
}

static TRACED void *linger(void *unused)
{
    sem_post(&ready);
    sem_wait(&go);
    return unused;
}

static void work_at_exit(void)
{
    work();
    sem_post(&go);
    pthread_join(thread, NULL);
}

/* The handshake of a second client, which binds nothing. */
static void attach_again(void)
{
    void *collector = dlopen(getenv("INTEL_LIBITTNOTIFY64"), RTLD_LAZY);
    static struct itt_function end_of_table;
    static struct itt_global client = {.functions = &end_of_table};

    ((void (*)(void *, int))dlsym(collector, "__itt_api_init"))(&client, -1);
}

int main(int argc, char **argv)
{
    const char *moment = argc > 1 ? argv[1] : "";
    void *failed = NULL;

    sem_init(&ready, 0, 0);
    sem_init(&go, 0, 0);
    if (strcmp(moment, "loading") == 0) {
        pthread_create(&thread, NULL, open_library, NULL);
        sem_wait(&ready);
    } else if (strcmp(moment, "exit") == 0) {
        atexit(report_at_exit);
    } else if (strcmp(moment, "second-client") == 0) {
        pthread_create(&thread, NULL, linger, NULL);
        sem_wait(&ready);
        atexit(work_at_exit);
        work();
        attach_again();
        return 0;
    }
    report("main");
    if (strcmp(moment, "library") == 0)
        failed = open_library(NULL);
    else if (strcmp(moment, "loading") == 0 || getenv("GREETING_WAITS"))
        pthread_join(thread, &failed);
    return failed != NULL;
}

#endif
