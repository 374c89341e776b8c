/* Functions that end in a jump. Built at -O2, every `return f(…)` here is one. The scenarios have
   no sleds, so no event of their own gives away where a call has ended. */
#include "scenario.h"
#include "traced.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 1000

static volatile int sink;

TRACED int last(int n)
{
    return n + 1;
}

TRACED int middle(int n)
{
    return last(n + 1);
}

TRACED int first(int n)
{
    return middle(n + 1);
}

UNTRACED void chain(void)
{
    for (int i = 0; i < ROUNDS; i++)
        sink += first(i) + last(i);
}

TRACED int to_libc(int n)
{
    (void)n;
    return getppid();
}

TRACED int to_libc_too(int n)
{
    (void)n;
    return getpid();
}

UNTRACED int passes_on(int n)
{
    sink++;
    return last(n);
}

TRACED int through_untraced(int n)
{
    return passes_on(n + 1);
}

UNTRACED int returns(int n)
{
    return n;
}

TRACED int to_untraced(int n)
{
    return returns(n + 1);
}

static int (*volatile chosen)(int) = last;

TRACED int by_pointer(int n)
{
    return chosen(n + 1);
}

/* One call instruction makes all these calls, so each finds the stack as a callee would. */
UNTRACED void dispatch(void)
{
    static int (*volatile const table[])(int) = {to_libc, to_libc_too, last,  to_untraced,
                                                 middle,  by_pointer,  first, to_libc_too};

    for (int i = 0; i < ROUNDS * 8; i++)
        sink += table[i % 8](i);
}

UNTRACED void relay(void)
{
    for (int i = 0; i < ROUNDS; i++)
        sink += through_untraced(i);
}

TRACED int other(int n)
{
    return n + 2;
}

TRACED int to_other(int n)
{
    return other(n + 1);
}

TRACED int to_to_other(int n)
{
    return to_other(n + 1);
}

TRACED int to_to_libc(int n)
{
    return to_libc(n + 1);
}

/* For tests that leave some of these untraced. Each call is followed by one that gets to `last`. */
UNTRACED static void call_each_then(int (*then)(int))
{
    int (*volatile const table[])(int) = {to_other,   then, to_to_other, then,
                                          to_to_libc, then, to_untraced, middle};

    for (int i = 0; i < ROUNDS * 8; i++)
        sink += table[i % 8](i);
}

TRACED int to_given(int (*given)(int), int n)
{
    return given(n + 1);
}

/* On x86-64, the jump leaves its target in the register that the call went through. */
UNTRACED void same_register(void)
{
    int (*volatile const call)(int (*)(int), int) = to_given;

    for (int i = 0; i < ROUNDS; i++)
        sink += call(first, i);
}

UNTRACED void then_by_known_jumps(void)
{
    call_each_then(first);
}

UNTRACED void then_by_unknown_jumps(void)
{
    call_each_then(passes_on);
}

TRACED int compare(const void *left, const void *right)
{
    return strcmp(left, right);
}

TRACED void *find(const char *key)
{
    static const char words[][2] = {"a", "b", "c"};
    void *(*volatile search)(const void *, const void *, size_t, size_t,
                             int (*)(const void *, const void *)) = bsearch;

    return search(key, words, 3, 2, compare);
}

UNTRACED void calls_back(void)
{
    sink += last(0);
}

UNTRACED void callbacks(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        sink += find("a") != NULL;
        calls_back();
    }
}

typedef int operation(int left);

static operation *volatile program[3];

TRACED int stop(int left)
{
    return left;
}

#define OPERATION(name)                                     \
    TRACED int name(int left)                               \
    {                                                       \
        return (left ? program[left % 3] : stop)(left - 1); \
    }

OPERATION(op_a)
OPERATION(op_b)
OPERATION(op_c)

TRACED int interpret(int steps)
{
    program[0] = op_a;
    program[2] = op_b;
    program[1] = op_c;
    return op_a(steps - 1);
}

UNTRACED void cycle(void)
{
    sink += interpret(30 * ROUNDS);
}

TRACED void on_signal(int number)
{
    (void)number;
    getppid();
}

UNTRACED void signalled(void)
{
    static char room[1 << 18];
    struct sigaction action = {.sa_handler = on_signal};

    sigaltstack(&(stack_t){room, 0, sizeof room}, NULL);
    for (int i = 0; i < 10; i++) {
        action.sa_flags = i % 2 ? SA_ONSTACK : 0;
        sigaction(SIGUSR1, &action, NULL);
        sink += to_libc_too(i);
        raise(SIGUSR1);
    }
}

TRACED int nap(int microseconds)
{
    return usleep(microseconds);
}

TRACED int reply(int microseconds)
{
    return usleep(microseconds) + 1;
}

TRACED int handle(int microseconds)
{
    return reply(microseconds);
}

UNTRACED void sleeps(void)
{
    sink += nap(30000);
    sink += handle(30000);
}

/* Each call is quick, but the next event comes only after the loop has slept. */
UNTRACED void idle(void)
{
    for (int i = 0; i < 6; i++) {
        sink += to_libc_too(i);
        usleep(15000);
    }
    sink += handle(30000);
}

struct object {
    char fields[1 << 16];
    int (*method)(int);
};

TRACED int call_method(const struct object *object)
{
    return object->method(0); /* NOLINT(clang-analyzer-core.NullDereference): on purpose */
}

UNTRACED static void on_fault(int number)
{
    (void)number;
    _exit(write(STDOUT_FILENO, "caught\n", 7) != 7);
}

UNTRACED void wild(void)
{
    signal(SIGSEGV, on_fault);
    sink += call_method(NULL);
}
