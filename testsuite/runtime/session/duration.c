/* Scenarios for duration=. Each waits for the session's end by watching its own code, so none
   depends on how fast the machine is. */
#include "traced.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : failed(#condition, __LINE__))

static unsigned char unpatched[16];

UNTRACED static void failed(const char *condition, int line)
{
    fprintf(stderr, "line %d: %s\n", line, condition);
    _exit(1);
}

TRACED static void work(void)
{
    NOT_A_TAIL_CALL();
}

UNTRACED static int is_patched(void)
{
    return memcmp(unpatched, (const void *)work, sizeof unpatched) != 0;
}

UNTRACED static int count_threads(void)
{
    DIR *folder = opendir("/proc/self/task");
    int count = 0;

    for (struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

UNTRACED static void await_end(int threads)
{
    while (is_patched() || count_threads() != threads)
        CHECK(usleep(5000) == 0);
}

UNTRACED static void await_child(void)
{
    int status = -1;

    CHECK(wait(&status) > 0 && status == 0);
}

UNTRACED static void idles(const char *options)
{
    const int threads = count_threads();

    CHECK(sled_start(options) == 0 && is_patched());
    work();
    await_end(threads);
    work();
}

UNTRACED static void forks(const char *options)
{
    CHECK(sled_start(options) == 0);
    for (int calls = 0; calls < 2; calls++) {
        if (fork() != 0)
            continue;
        if (calls)
            work();
        await_end(count_threads() - 1);
        work();
        exit(0);
    }
    await_child();
    await_child();
}

UNTRACED static void cancels(const char *options)
{
    const int threads = count_threads();

    CHECK(sled_start(options) == 0 && count_threads() == threads + 1);
    CHECK(sled_stop() == 0 && count_threads() == threads);
    CHECK(sled_start("output=trace.sled") == 0 && count_threads() == threads);
    usleep(700000);
    work();
}

UNTRACED static void say_goodbye(void)
{
    puts("goodbye");
}

UNTRACED static void *lingers(void *unused)
{
    usleep(300000);
    work();
    return unused;
}

UNTRACED static void leaves(const char *options)
{
    pthread_t thread;

    atexit(say_goodbye);
    CHECK(sled_start(options) == 0);
    pthread_create(&thread, NULL, lingers, NULL);
    pthread_exit(NULL);
}

/* A thread that let the signal in would die of it, and the process too. */
UNTRACED static void awaits_signal(const char *options)
{
    sigset_t set;
    int number = 0;

    CHECK(sled_start(options) == 0);
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGUSR1);
    usleep(50000);
    CHECK(sigwait(&set, &number) == 0);
}

UNTRACED int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(const char *options);
    } scenarios[] = {{"idles", idles},
                     {"forks", forks},
                     {"cancels", cancels},
                     {"leaves", leaves},
                     {"awaits_signal", awaits_signal}};

    alarm(30);
    memcpy(unpatched, (const void *)work, sizeof unpatched);
    for (size_t i = 0; count == 3 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run(arguments[2]);
            return 0;
        }
    }
    /* Under SLED_OPTIONS. */
    work();
    while (sled_listening)
        usleep(5000);
    work();
    return 0;
}
