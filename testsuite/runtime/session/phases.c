/* Scenarios for narrowing and the budget. */
#include "scenario.h"
#include "spin.h"

#include <setjmp.h>
#include <sled/sled.h>
#include <stdlib.h>
#include <time.h>

UNTRACED static long now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

TRACED int tiny(int x)
{
    return x + 1;
}

TRACED int other_tiny(int x)
{
    return x + 2;
}

TRACED int parse(int x)
{
    return tiny(x) + tiny(x);
}

static jmp_buf target;

TRACED void query(int fails)
{
    parse(0);
    if (fails)
        longjmp(target, 1);
    NOT_A_TAIL_CALL();
}

SCENARIO void subsystems(void)
{
    for (volatile int i = 0; i < 20000; i++) {
        parse(1);
        if (!setjmp(target))
            query(i % 10000 == 0);
    }
}

TRACED void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
    NOT_A_TAIL_CALL();
}

TRACED void maybe_nap(int naps)
{
    tiny(0);
    if (naps)
        nap();
    NOT_A_TAIL_CALL();
}

SCENARIO void rarely_slow(void)
{
    for (int i = 0; i < 200000; i++)
        maybe_nap(i == 7 || i == 150000);
}

/* Its own work dwarfs the cost of tracing it, but not that of tracing its callee. */
TRACED void request(int (*callee)(int))
{
    for (int i = 0; i < 50000; i++)
        callee(i);
}

TRACED int named(int x)
{
    return x + 3;
}

SCENARIO void two_phases(void)
{
    for (int i = 0; i < 50; i++)
        request(tiny);
    for (int i = 0; i < 50; i++)
        request(other_tiny);
    request(named);
    NOT_A_TAIL_CALL();
}

UNTRACED static int is_patched(const void *address)
{
    struct sled_function_info info = {.size = sizeof info};

    return sled_describe_function(sled_function_at(address), &info) == 0 && info.patched;
}

/* Worth tracing, unless the collector is slow. */
TRACED void sizeable(void)
{
    spin_for_ns(10000);
}

/* Trying again has to be paid for, so this works for a part of the time. */
SCENARIO void cools(void)
{
    const long start = now_ms();

    while (is_patched(tiny))
        request(tiny);
    while (!is_patched(tiny) && now_ms() < start + 60000) {
        nap();
        for (int i = 0; i < 2000; i++)
            sizeable();
    }
    parse(1);
    NOT_A_TAIL_CALL();
}

/* Fails unless the budget drops it. */
SCENARIO void hidden(void)
{
    for (int i = 0; i < 20; i++)
        request(tiny);
    if (is_patched(tiny))
        abort();
}

TRACED void open_and_hot(int is_outer)
{
    while (is_outer && is_patched(open_and_hot))
        for (int i = 0; i < 1000; i++)
            open_and_hot(0);
    if (is_outer)
        named(0);
    NOT_A_TAIL_CALL();
}

SCENARIO void dropped_while_open(void)
{
    open_and_hot(1);
    /* Unlike a call, this would not make the runtime notice an exit that it had missed. */
    sled_task_begin(sled_domain_create("sled"), sled_string_create("afterwards"));
    sled_task_end(sled_domain_create("sled"));
    NOT_A_TAIL_CALL();
}

SCENARIO void hot(void)
{
    for (int i = 0; i < 400; i++)
        request(tiny);
}

SCENARIO void many_sizeable(void)
{
    for (int i = 0; i < 12000; i++)
        sizeable();
}

SCENARIO void many_tiny(void)
{
    for (int i = 0; i < 100; i++)
        request(tiny);
}

TRACED void descend(int levels)
{
    if (levels)
        descend(levels - 1);
    else
        nap();
    NOT_A_TAIL_CALL();
}

SCENARIO void stalls_deep(void)
{
    descend(20);
}
