/* Traced signal handlers that interrupt the tracer. Prints how many ran, and how many calls of
   `target` they could interrupt. These words in MANNER choose what they do:

   alternate  run on an alternate stack           disarm  one with SS_AUTODISARM
   fill       make enough calls to fill a buffer  jump    leave by siglongjmp
   hidden     be called by a handler that has no sleds    sparse  try every 11th instruction
   tail       interrupt a chain of tail calls, and one that ends in code without sleds */
#define _GNU_SOURCE
#include "scenario.h"
#include "stepper.h"

#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/time.h>

enum {
    FILLING = 17000
};

static sigjmp_buf way_out;
static volatile int handled, targets, steps_left;
static bool fills, jumps, tails;
static int stride;

TRACED static void leaf(void)
{
}

/* A handler that comes during its sleds runs where this frame would be. */
TRACED static void target(void)
{
    FRAME_OF(20000);
}

TRACED static void relay(void)
{
    target();
}

UNTRACED static void untraced(void)
{
}

TRACED static void lapse(void)
{
    untraced();
}

TRACED static void after(void)
{
}

TRACED static void on_signal(int number)
{
    (void)number;
    handled++;
    for (int i = 0; i < (fills ? FILLING : 1); i++)
        leaf();
    if (jumps)
        siglongjmp(way_out, 1);
}

UNTRACED static void hide(int number)
{
    on_signal(number);
    NOT_A_TAIL_CALL();
}

UNTRACED static void install(int number)
{
    static char memory[1 << 16];
    const char *manner = getenv("MANNER");
    struct sigaction action = {.sa_flags = SA_ONSTACK};

    assert(manner);

    const stack_t stack = {memory, strstr(manner, "disarm") ? (int)(1U << 31) : 0, sizeof memory};

    action.sa_handler = strstr(manner, "hidden") ? hide : on_signal;
    stride = strstr(manner, "sparse") ? 11 : 1;
    fills = strstr(manner, "fill");
    jumps = strstr(manner, "jump");
    tails = strstr(manner, "tail");
    if (strstr(manner, "alternate"))
        assert(sigaltstack(&stack, NULL) == 0);
    sigaction(number, &action, NULL);
}

SCENARIO void timed(void)
{
    install(SIGALRM);
    for (int sent = 0; sent < 100; sent++) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 30}, NULL);
        for (; handled == sent; targets++)
            target();
    }
    printf("%d %d\n", handled, targets);
}

UNTRACED static bool signal_in_turn(uintptr_t address)
{
    (void)address;
    return --steps_left > 0 || raise(SIGUSR1) != 0;
}

/* Returns whether the signal came, after that many instructions. */
UNTRACED static bool interrupt_after(int steps)
{
    steps_left = steps;
    targets++;
    start_stepping();
    if (tails) {
        lapse();
        relay();
    } else {
        target();
    }
    stop_stepping();
    return steps_left <= 0;
}

SCENARIO void stepped(void)
{
    install(SIGUSR1);
    step_with(signal_in_turn);
    targets++;
    target();
    /* A round that meets a slow path ends early, so one miss is not the end. */
    for (volatile int misses = 0; misses < 3;) {
        if (sigsetjmp(way_out, 1) || interrupt_after(handled * stride + 1))
            misses = 0;
        else
            misses++;
        after();
    }
    printf("%d %d\n", handled, targets);
}
