/* Scenarios for stuck=. A call is stuck until its snapshot appears, so none of them depends on how
   fast the machine is. */
#include "traced.h"

#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    /* Several times the tests' limit: long enough for a snapshot too many. */
    LINGER_US = 200000,
};

static char trace[64] = "trace.sled";

UNTRACED static int is_saved(int number)
{
    char path[96];

    snprintf(path, sizeof path, "%s.snap%d", trace, number);
    return access(path, F_OK) == 0;
}

UNTRACED static void await_snapshot(int number)
{
    while (!is_saved(number))
        usleep(2000);
}

TRACED static void step(void)
{
    NOT_A_TAIL_CALL();
}

TRACED static void blocks(int number)
{
    await_snapshot(number);
    usleep(LINGER_US);
    NOT_A_TAIL_CALL();
}

TRACED static void spins(int number)
{
    while (!is_saved(number))
        for (int i = 0; i < 10000; i++)
            step();
}

TRACED static void handle(int number, void (*body)(int number))
{
    if (body)
        body(number);
    NOT_A_TAIL_CALL();
}

TRACED static void twice(void)
{
    printf("%d\n", gettid());
    for (int i = 0; i < 1000; i++)
        handle(0, NULL);
    handle(1, blocks);
    handle(2, blocks);
    NOT_A_TAIL_CALL();
}

TRACED static void once(void)
{
    handle(1, blocks);
    NOT_A_TAIL_CALL();
}

TRACED static void wraps(void)
{
    handle(1, spins);
    NOT_A_TAIL_CALL();
}

TRACED static void recurse(int number)
{
    handle(number, blocks);
    NOT_A_TAIL_CALL();
}

TRACED static void recursion(void)
{
    handle(1, recurse);
    NOT_A_TAIL_CALL();
}

TRACED static void *worker(void *last)
{
    printf("%d\n", gettid());
    handle((int)(long)last, blocks);
    return NULL;
}

UNTRACED static void threads(void)
{
    pthread_t workers[3];

    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, worker, (void *)1);
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
}

UNTRACED static void too_many(void)
{
    twice();
    handle(2, blocks);
}

static jmp_buf way_out;

TRACED static void leaps(int number)
{
    longjmp(way_out, number);
}

/* Ends in a jump to code without sleds. */
TRACED static int naps(unsigned time)
{
    return usleep(time);
}

/* Calls that have ended, however they did, followed by a wait with no sled in it. */
TRACED static void ended(void)
{
    handle(0, NULL);
    usleep(LINGER_US * 4);
    if (!setjmp(way_out))
        handle(1, leaps);
    usleep(LINGER_US * 4);
    NOT_A_TAIL_CALL();
}

TRACED static void jumped_and_ended(void)
{
    naps(0);
    usleep(LINGER_US * 4);
    NOT_A_TAIL_CALL();
}

TRACED static void jumped(void)
{
    naps(LINGER_US * 4);
    NOT_A_TAIL_CALL();
}

static ucontext_t scheduler, fiber;

TRACED static void yields(int number)
{
    swapcontext(&fiber, &scheduler);
    blocks(number);
    NOT_A_TAIL_CALL();
}

TRACED static void fiber_main(void)
{
    handle(1, yields);
    handle(2, blocks);
    NOT_A_TAIL_CALL();
}

TRACED static void fibers(void)
{
    static char stack[256 << 10];

    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, fiber_main, 0);
    swapcontext(&scheduler, &fiber);
    step();
    await_snapshot(1);
    swapcontext(&scheduler, &fiber);
    NOT_A_TAIL_CALL();
}

TRACED static void forks(void)
{
    int status = -1;

    if (fork() == 0) {
        alarm(30);
        snprintf(trace, sizeof trace, "trace.sled.%d", getpid());
        once();
        exit(0);
    }
    wait(&status);
    exit(status != 0);
}

/* The program's allocator, which never answers once it is wedged. */
extern void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size);
static volatile int is_wedged;

UNTRACED void *malloc(size_t size)
{
    while (is_wedged)
        pause();
    return __libc_malloc(size);
}

UNTRACED void *calloc(size_t count, size_t size)
{
    while (is_wedged)
        pause();
    return __libc_calloc(count, size);
}

UNTRACED static int with_loader_lock(struct dl_phdr_info *module, size_t size, void *number)
{
    flockfile(stderr);
    is_wedged = 1;
    await_snapshot(*(int *)number);
    is_wedged = 0;
    funlockfile(stderr);
    return module && size;
}

TRACED static void holds_locks(int number)
{
    dl_iterate_phdr(with_loader_lock, &number);
    NOT_A_TAIL_CALL();
}

TRACED static void wedged(void)
{
    handle(1, holds_locks);
    NOT_A_TAIL_CALL();
}

TRACED static void starts(int number)
{
    sled_start("stuck=handle@50ms output=trace.sled");
    blocks(number);
    NOT_A_TAIL_CALL();
}

TRACED static void late(void)
{
    handle(1, starts);
    sled_stop();
    NOT_A_TAIL_CALL();
}

TRACED static void waits(int number)
{
    await_snapshot(number);
    NOT_A_TAIL_CALL();
}

static volatile int is_inside;

TRACED static void signals_and_waits(int number)
{
    is_inside = 1;
    await_snapshot(number);
    NOT_A_TAIL_CALL();
}

TRACED static void *hangs(void *unused)
{
    handle(1, signals_and_waits);
    return unused;
}

/* The thread has no event between the start and the snapshot. */
TRACED static void silent(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, hangs, NULL);
    while (!is_inside)
        usleep(1000);
    sled_start("stuck=handle@50ms output=trace.sled");
    pthread_join(thread, NULL);
    sled_stop();
    NOT_A_TAIL_CALL();
}

/* The watched function is by far the most frequent. */
TRACED static void frequent(void)
{
    for (int i = 0; i < 300000; i++) {
        handle(0, NULL);
        step();
    }
    handle(1, waits);
    NOT_A_TAIL_CALL();
}

#define SCENARIO(name) \
    {                  \
#name, name    \
    }

UNTRACED int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(twice),     SCENARIO(once),     SCENARIO(wraps),
                     SCENARIO(recursion), SCENARIO(threads),  SCENARIO(too_many),
                     SCENARIO(ended),     SCENARIO(jumped),   SCENARIO(fibers),
                     SCENARIO(forks),     SCENARIO(wedged),   SCENARIO(late),
                     SCENARIO(silent),    SCENARIO(frequent), SCENARIO(jumped_and_ended)};

    alarm(30);
    for (size_t i = 0; count == 2 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
