/* Makes children in the way that its argument names. Each process calls one in_* function. */
#include "traced.h"

#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char *again[] = {"./app", "image", NULL};
static atomic_bool stopping;
static atomic_int spinning;

TRACED static void in_parent(void)
{
}
TRACED static void in_child(void)
{
}
TRACED static void in_image(void)
{
}
TRACED static void in_handler(void)
{
}
TRACED static void spin(void)
{
}

UNTRACED static void repeat(void (*function)(void), int count)
{
    while (count--)
        function();
}

UNTRACED static void await(pid_t child)
{
    int status = 0;

    if (waitpid(child, &status, 0) != child || status != 7 << 8)
        abort();
}

TRACED static void split(pid_t (*how)(void))
{
    const pid_t child = how();

    if (child == 0) {
        repeat(in_child, 2000);
        exit(7);
    }
    await(child);
    NOT_A_TAIL_CALL();
}

UNTRACED static pid_t fork_without_memory(void)
{
    const pid_t child = fork();

    if (child == 0)
        setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
    return child;
}

TRACED static void replace(void)
{
    execv(again[0], again);
    abort();
}

TRACED static void borrow(void)
{
    const pid_t child = vfork(); /* NOLINT: it is what is tested */

    if (child == 0) {
        repeat(in_child, 2000); /* NOLINT */
        closefrom(3);
        repeat(in_child, 8000);
        replace();
    }
    await(child);
    NOT_A_TAIL_CALL();
}

UNTRACED static void *keep_busy(void *unused)
{
    spin();
    spinning++;
    while (!stopping) {
        repeat(spin, 200);
        usleep(100);
    }
    return unused;
}

UNTRACED static void start_threads(pthread_t threads[2])
{
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, keep_busy, NULL);
    while (spinning < 2)
        usleep(100);
}

UNTRACED static void split_among_threads(void)
{
    pthread_t threads[2];

    start_threads(threads);
    for (int i = 0; i < 10; i++)
        split(fork);
    stopping = true;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

/* The daemon says when it has begun, and stays until its input ends. */
UNTRACED static void daemonise(void)
{
    pthread_t threads[2];

    start_threads(threads);
    in_parent();
    if (daemon(0, 1) != 0)
        abort();
    closefrom(3);
    repeat(in_child, 2000);
    puts("begun");
    fflush(stdout);
    exit(getchar() != EOF);
}

/* Before the runtime loads, as in a host that opens its first library with sleds late. */
UNTRACED static void register_early(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "atfork") == 0)
        pthread_atfork(NULL, NULL, in_handler);
}

__attribute__((used, section(".preinit_array"))) static void (*early)(int,
                                                                      char **) = register_early;

int main(int argc, char **argv)
{
    const char *how = argv[argc - 1];
    pid_t child = 0;

    if (strcmp(how, "image") == 0) {
        in_image();
        return 7;
    }
    if (strcmp(how, "fork") == 0 || strcmp(how, "atfork") == 0)
        split(fork);
    if (strcmp(how, "_Fork") == 0)
        split(_Fork);
    if (strcmp(how, "starved") == 0)
        split(fork_without_memory);
    if (strcmp(how, "threads") == 0)
        split_among_threads();
    if (strcmp(how, "vfork") == 0)
        borrow();
    if (strcmp(how, "spawn") == 0 && posix_spawn(&child, again[0], NULL, NULL, again, environ) == 0)
        await(child);
    if (strcmp(how, "daemon") == 0)
        daemonise();
    repeat(in_parent, 3000);
    if (strcmp(how, "exec") == 0)
        replace();
    return 0;
}
