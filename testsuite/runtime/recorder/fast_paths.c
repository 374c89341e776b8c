/* Each kind of control flow that the fast path meets, often enough to fill buffers; or with an
   argument, values and annotations that a signal interrupts at each instruction. */
#include <setjmp.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stepper.h"

enum {
    ROUNDS = 300
};

static volatile int sink;
static sigjmp_buf landing;

TRACED static void leaf(long value)
{
    sink = (int)value;
}

TRACED static void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    leaf(-depth);
    NOT_A_TAIL_CALL();
}

TRACED static void escape(int depth)
{
    if (depth)
        escape(depth - 1);
    else if (sink != 12345)
        siglongjmp(landing, 1);
    NOT_A_TAIL_CALL();
}

TRACED static void jump_back(void)
{
    if (!sigsetjmp(landing, 1))
        escape(3);
    leaf(1);
    NOT_A_TAIL_CALL();
}

TRACED static void ping(int turns);

TRACED static void pong(int turns)
{
    if (turns)
        ping(turns - 1);
}

TRACED static void ping(int turns)
{
    pong(turns);
}

UNTRACED static void outside(void)
{
    leaf(2);
    NOT_A_TAIL_CALL();
}

TRACED static void jump_outside(void)
{
    outside();
}

TRACED static void on_signal(int number)
{
    leaf(3);
    if (number == SIGUSR2)
        siglongjmp(landing, 1);
    NOT_A_TAIL_CALL();
}

TRACED static void signals(void)
{
    raise(SIGUSR1);
    if (!sigsetjmp(landing, 1))
        raise(SIGUSR2);
    leaf(4);
    NOT_A_TAIL_CALL();
}

TRACED static void everything(void)
{
    static char alternate[1 << 17];

    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    signal(SIGUSR1, on_signal);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        recurse(round % 50);
        jump_back();
        ping(round % 4);
        jump_outside();
        signals();
    }
}

static sled_string *name;
static volatile int steps_left, interruptions;

UNTRACED static void record_values(long value)
{
    leaf(value);
    sled_marker(NULL, name);
    sled_metadata_integer(NULL, SLED_SCOPE_THREAD, name, value);
}

UNTRACED static void interrupt(int number)
{
    (void)number;
    interruptions++;
    record_values(-2);
}

UNTRACED static bool signal_in_turn(uintptr_t address)
{
    (void)address;
    return --steps_left > 0 || raise(SIGUSR1) != 0;
}

/* Prints how many rounds and how many signals there were. A round that meets the slow path ends
   early, so one miss is not the end. */
UNTRACED static void interrupt_values(void)
{
    int rounds = 1;

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    step_with(signal_in_turn);
    record_values(-1);
    for (int steps = 1, misses = 0; misses < 12; steps += !misses, rounds++) {
        steps_left = steps;
        start_stepping();
        record_values(-1);
        stop_stepping();
        misses = steps_left > 0 ? misses + 1 : 0;
    }
    printf("%d %d\n", rounds, interruptions);
}

int main(int count, char **arguments)
{
    name = sled_string_create("name");
    if (count == 1)
        everything();
    else if (strcmp(arguments[1], "interrupted") == 0)
        interrupt_values();
    else
        for (int i = 0; i < 3000; i++)
            record_values(-1);
    return 0;
}
