/* Each way that a chain of tail calls begins and ends. `chains ROUNDS` runs them all so often. With
   no argument, a signal and a backtrace come at each instruction in turn. */
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

#include "stepper.h"

static volatile int places_left, steps_left, signals, backtraces, lost;

/* Only the stretch from one place to the next is stepped through, which keeps the steps few. */
#define PLACE()                 \
    do {                        \
        stop_stepping();        \
        if (--places_left == 0) \
            start_stepping();   \
    } while (0)

#define RETURNS(name)             \
    TRACED static void name(void) \
    {                             \
        PLACE();                  \
    }

#define JUMPS(name, callee)       \
    TRACED static void name(void) \
    {                             \
        PLACE();                  \
        callee();                 \
    }

UNTRACED static void outside(void)
{
    PLACE();
}

RETURNS(leaf)
JUMPS(middle, leaf)
JUMPS(first, middle)
JUMPS(leaves, outside)
JUMPS(leaves_later, leaves)

static void (*volatile pointer)(void) = leaf;
static struct methods {
    void (*one)(void), (*other)(void);
} methods = {outside, leaf}, *volatile object = &methods;

JUMPS(by_pointer, pointer)
JUMPS(by_member, object->other)

TRACED static void lapse_at_exit(void)
{
    PLACE();
    leaves_later();
    NOT_A_TAIL_CALL();
}

TRACED static void lapse_at_jump(void)
{
    PLACE();
    leaves();
    leaf();
}

TRACED static void lapse_at_entry(void)
{
    PLACE();
    leaves();
    first();
    by_pointer();
    by_member();
    NOT_A_TAIL_CALL();
}

JUMPS(lapse_in_chain, lapse_at_exit)

TRACED static void all(void)
{
    lapse_at_exit();
    lapse_in_chain();
    lapse_at_jump();
    lapse_at_entry();
    stop_stepping();
}

TRACED static void on_signal(int number)
{
    (void)number;
    signals++;
}

UNTRACED static void *outermost_caller(void)
{
    void *callers[32];

    return callers[backtrace(callers, 32) - 1];
}

static void *start_of_stack;

UNTRACED static bool signal_in_turn(uintptr_t address)
{
    Dl_info module;

    if (--steps_left > 0)
        return true;
    /* Stubs are in no module, and have no unwind information. */
    if (dladdr((void *)address, &module)) {
        backtraces++;
        lost += outermost_caller() != start_of_stack;
    }
    return raise(SIGUSR1) != 0;
}

/* A round that meets the slow path ends early, so one miss is not the end. */
UNTRACED static int interrupt_each_step(void)
{
    int rounds = 0;

    start_of_stack = outermost_caller();
    signal(SIGUSR1, on_signal);
    step_with(signal_in_turn);
    for (int place = 1; places_left <= 0; place++) {
        for (int steps = 1, misses = 0; misses < 3; steps += !misses, rounds += 2) {
            places_left = 0;
            all(); /* so that the next is on the fast path */
            places_left = place;
            steps_left = steps;
            all();
            misses = steps_left > 0 ? misses + 1 : 0;
        }
    }
    return rounds;
}

int main(int count, char **arguments)
{
    const int rounds = count > 1 ? atoi(arguments[1]) : interrupt_each_step();

    for (int round = 0; count > 1 && round < rounds; round++)
        all();
    printf("%d %d %d %d\n", rounds, signals, backtraces, lost);
    return 0;
}
