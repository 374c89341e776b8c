/* Starts tracing with calls already open. START holds the options, and the argument names a scene.
 */
#include "traced.h"

#include <alloca.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define CALLS(name, ...)          \
    TRACED static void name(void) \
    {                             \
        __VA_ARGS__;              \
        NOT_A_TAIL_CALL();        \
    }

static volatile int yes = 1, ready;
static char other_stack[1 << 16];

UNTRACED static void start(void)
{
    if (sled_start(getenv("START")) != 0)
        abort();
}

CALLS(leaf, (void)0)
CALLS(inner, start(), leaf(), leaf())
CALLS(outer, inner(), leaf())

/* The first event is a return. */
CALLS(dozes, start(), usleep(50000))
CALLS(returns, dozes())

TRACED static int compare(const void *left, const void *right)
{
    inner();
    return *(const int *)left - *(const int *)right;
}

CALLS(sorts, qsort((int[]){2, 1}, 2, sizeof(int), compare))

__attribute__((cold)) CALLS(rare, inner()) CALLS(
    has_cold_part,
    if (yes) {
        rare();
        leaf();
    })

    TRACED static void grows(void)
{
    _Alignas(64) volatile char aligned[64];

    aligned[0] = *(volatile char *)memset(alloca((size_t)yes * 100), 0, 1);
    inner();
    (void)aligned[0];
}

TRACED static void handler(int number)
{
    (void)number;
    inner();
    NOT_A_TAIL_CALL();
}

UNTRACED static void take_signal(int flags)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    raise(SIGUSR1);
}

CALLS(signalled, take_signal(0), leaf())
CALLS(signalled_aside, take_signal(SA_ONSTACK), leaf())

TRACED static void descend(int depth)
{
    depth ? descend(depth - 1) : inner();
    NOT_A_TAIL_CALL();
}

CALLS(deep, descend(2999))

static jmp_buf target;

CALLS(thrower, start(), longjmp(target, 1))
CALLS(jumps, if (!setjmp(target)) thrower(); leaf())

TRACED static void on_fiber(void)
{
    ucontext_t own, fiber;

    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    fiber.uc_link = &own;
    makecontext(&fiber, outer, 0);
    swapcontext(&own, &fiber);
    leaf();
    NOT_A_TAIL_CALL();
}

/* It has no unwinding table. */
void call_blindly(void (*function)(void));
__asm__(".text; call_blindly: push %rax; call *%rdi; pop %rax; ret");

CALLS(blind, call_blindly(outer))

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
static sem_t posted;

UNTRACED static void *run(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

/* Returns once it is ready and, unless it spins, asleep. */
UNTRACED static pthread_t spawn(void (*function)(void), const char *name)
{
    char path[64], line[8] = "r";
    pthread_t thread;

    ready = 0;
    pthread_create(&thread, NULL, run, (void *)function);
    pthread_setname_np(thread, name);
    while (!ready)
        usleep(1000);
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", ready);
    while (*line == 'r' && strcmp(name, "spinner") != 0) {
        FILE *file = fopen(path, "r");

        if (!file || !fgets(line, sizeof line, file))
            abort();
        fclose(file);
    }
    return thread;
}

CALLS(takes_lock, ready = gettid(), pthread_mutex_lock(&held))
CALLS(locker, takes_lock())
CALLS(naps, ready = gettid(), sleep(1000))
CALLS(sleeper, naps())
CALLS(pushes, ready = gettid(), syscall(SYS_futex, &yes, 0, 1, 0, 0, 0))
CALLS(pusher, pushes())
CALLS(waits, ready = gettid(), sem_wait(&posted))
CALLS(waker, waits(), leaf())
CALLS(spinner, ready = gettid(); while (yes) continue)
CALLS(naps_on_array, volatile char bytes[yes * 100]; bytes[0] = 0; ready = gettid(); pause();
      (void)bytes[0])
CALLS(grower, naps_on_array())

TRACED static void hangs(void)
{
    pthread_mutex_lock(&held);
    sem_init(&posted, 0, 0);
    spawn(locker, "locker");
    spawn(pusher, "pusher");
    spawn(sleeper, "sleeper");

    const pthread_t cancelled = spawn(sleeper, "cancelled"), woken = spawn(waker, "waker");

    start();
    sem_post(&posted);
    pthread_cancel(cancelled);
    pthread_join(woken, NULL);
    pthread_join(cancelled, NULL);
    usleep(50000);
    if (getenv("SNAPSHOT"))
        sled_snapshot(getenv("SNAPSHOT"));
    if (getenv("KILL"))
        raise(SIGKILL);
}

CALLS(
    ticks, for (;;) {
        usleep(50);
        leaf();
    })
CALLS(ticker, ready = gettid(), ticks())

/* Sessions so short that some threads' first events come as they end. */
UNTRACED static void restarts(void)
{
    char options[64];

    for (int i = 0; i < 4; i++)
        spawn(ticker, "ticker");
    for (int i = 0; i < 100; i++) {
        snprintf(options, sizeof options, "output=%d.sled quiet=1", i);
        if (sled_start(options) != 0 || sled_stop() != 0)
            abort();
    }
}

CALLS(spins, spawn(spinner, "spinner"), start())
CALLS(unframed, spawn(grower, "grower"), start())

#define SCENE(name) \
    {               \
#name, name \
    }

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(outer), SCENE(returns),   SCENE(sorts),           SCENE(has_cold_part),
                  SCENE(grows), SCENE(signalled), SCENE(signalled_aside), SCENE(deep),
                  SCENE(jumps), SCENE(on_fiber),  SCENE(blind),           SCENE(hangs),
                  SCENE(spins), SCENE(unframed),  SCENE(restarts)};

    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(arguments[1], scenes[i].name) == 0)
            scenes[i].play();
    return sled_stop() != 0;
}
