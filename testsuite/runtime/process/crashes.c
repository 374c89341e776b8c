/* Makes 5,000 calls and dies in the way that its first argument names. */
#include "traced.h"

#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int endless = 1;

TRACED static void work(void)
{
}
TRACED static void last_words(void)
{
}

TRACED static void on_fault(int number)
{
    last_words();
    _exit(number + 30);
}

TRACED static void descend(void)
{
    if (endless)
        descend();
    NOT_A_TAIL_CALL();
}

UNTRACED static void handle_faults(void)
{
    static char room[64 << 10];

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
}

/* The thread's first sled, which takes the slowest path, has only `room` bytes of stack. */
UNTRACED static void *call_at_brink(void *room)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;

    handle_faults();
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);

    char *volatile rest = alloca((size_t)((char *)&size - (char *)low) - (size_t)room);

    work();
    (void)rest;
    return NULL;
}

/* Each child either has room for the call or reaches its handler, and there are some of each. */
UNTRACED static int try_brinks(void)
{
    int returned = 0, handled = 0;

    for (size_t room = 64; room < 16384; room += room < 1024 ? 32 : room / 4) {
        pthread_t thread;
        int status = 0;

        if (fork() == 0) {
            pthread_create(&thread, NULL, call_at_brink, (void *)room);
            pthread_join(thread, NULL);
            _exit(0);
        }
        wait(&status);
        if (!WIFEXITED(status))
            return 1;
        returned += status == 0;
        handled += WEXITSTATUS(status) == SIGSEGV + 30;
    }
    return returned && handled ? 0 : 2;
}

TRACED static void die(const char *how)
{
    static int *volatile nowhere;

    if (strcmp(how, "_exit") == 0)
        _exit(3);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(how, "overflow") == 0)
        descend();
    *nowhere = 1; /* NOLINT: it is what is tested */
}

int main(int argc, char **argv)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){256 << 10, 256 << 10});
    if (strcmp(argv[1], "brink") == 0)
        return try_brinks();
    if (argc > 2)
        handle_faults();
    for (int i = 0; i < 5000; i++)
        work();
    die(argv[1]);
    return 0;
}
