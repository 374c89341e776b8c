/* Each kind of control flow that the fast path meets, often enough to fill buffers; or with an
   argument, values, annotations and sleeps that a signal interrupts at each instruction. */
#include <dlfcn.h>
#include <poll.h>
#include <setjmp.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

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

/* Each of these takes one of the registers for integers, but is no argument for `args`. */
struct word {
    long value;
};

#define TAKES_VALUE_AFTER(name, ...)                 \
    TRACED static void name(__VA_ARGS__, long value) \
    {                                                \
        sink = (int)value;                           \
    }
#define WORD(name) __attribute__((unused)) struct word name

TAKES_VALUE_AFTER(second, WORD(a))
TAKES_VALUE_AFTER(third, WORD(a), WORD(b))
TAKES_VALUE_AFTER(fourth, WORD(a), WORD(b), WORD(c))
TAKES_VALUE_AFTER(fifth, WORD(a), WORD(b), WORD(c), WORD(d))
TAKES_VALUE_AFTER(sixth, WORD(a), WORD(b), WORD(c), WORD(d), WORD(e))
TAKES_VALUE_AFTER(seventh, WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f))
TAKES_VALUE_AFTER(eighth, WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f), WORD(g))

/* The nth register holds -n, or n. */
UNTRACED static void use_each_register(void)
{
    const struct word w = {99};

    for (long round = 0, sign = 1; round < 2L * ROUNDS; round++, sign = -sign) {
        leaf(sign);
        second(w, 2 * sign);
        third(w, w, 3 * sign);
        fourth(w, w, w, 4 * sign);
        fifth(w, w, w, w, 5 * sign);
        sixth(w, w, w, w, w, 6 * sign);
        seventh(w, w, w, w, w, w, 7 * sign);
        eighth(w, w, w, w, w, w, w, 8 * sign);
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

UNTRACED static long count_sleeps(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* In the kernel's own way, which no wrapper sees. */
UNTRACED static void doze(void)
{
    static long (*system_call)(long, ...);

    if (!system_call)
        system_call = (long (*)(long, ...))dlsym(RTLD_DEFAULT, "syscall");
    for (const long before = count_sleeps(); count_sleeps() == before;)
        system_call(SYS_ppoll, NULL, 0L, &(struct timespec){0, 10000}, NULL, 0L);
}

UNTRACED static void call_and_poll(long value)
{
    leaf(value);
    poll(NULL, 0, 0);
}

/* Prints how many rounds, signals and sleeps there were. A round that meets the slow path ends
   early, so one miss is not the end. */
UNTRACED static void interrupt_each_step(void (*work)(long value), bool sleeps)
{
    const long earlier_sleeps = count_sleeps();
    int rounds = 1;

    prctl(PR_SET_TIMERSLACK, 1L);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = interrupt}, NULL);
    step_with(signal_in_turn);
    work(-1);
    for (int steps = 1, misses = 0; misses < 12; steps += !misses, rounds++) {
        steps_left = steps;
        if (sleeps)
            doze();
        start_stepping();
        work(-1);
        stop_stepping();
        misses = steps_left > 0 ? misses + 1 : 0;
    }
    printf("%d %d %ld\n", rounds, interruptions, count_sleeps() - earlier_sleeps);
}

int main(int count, char **arguments)
{
    name = sled_string_create("name");
    if (count == 1)
        everything();
    else if (strcmp(arguments[1], "interrupted") == 0)
        interrupt_each_step(record_values, false);
    else if (strcmp(arguments[1], "sleeps") == 0)
        interrupt_each_step(call_and_poll, true);
    else if (strcmp(arguments[1], "registers") == 0)
        use_each_register();
    else
        for (int i = 0; i < 3000; i++)
            record_values(-1);
    return 0;
}
