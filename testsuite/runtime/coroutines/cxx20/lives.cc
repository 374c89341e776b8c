/* Coroutines whose pieces are known by construction. Usage: app SCENARIO [COUNT] */
#include "kinds.h"
#include "traced.h"

#include <cstdio>
#include <sled/sled.h>
#include <string_view>
#include <unistd.h>

static int count;
static Handle parked, other;

TRACED void work()
{
    if (count < 0)
        throw 0;
}

Detached request(Pool &pool)
{
    for (int i = 0; i < 4; i++) {
        co_await pool;
        work();
    }
    pool.dismiss();
}

Task fetch(Pool &pool)
{
    co_await pool;
    work();
}

Detached handle(Pool &pool)
{
    co_await fetch(pool);
    co_await fetch(pool);
    pool.dismiss();
}

Detached twice(Handle *place)
{
    co_await Park(place);
    work();
    co_await Park(place);
    work();
}

Detached at_once()
{
    work();
    co_return;
}

Detached throws()
{
    co_await Park(&parked);
    throw 1;
}

Detached spawns()
{
    twice(&other);
    co_await Park(&parked);
}

Task awaited()
{
    co_await Park(&parked);
}

Detached awaits()
{
    co_await awaited();
    work();
}

template <int length> Task numbers()
{
    for (int i = 0; i < length; i++)
        co_yield i;
}

Task endless()
{
    for (;;)
        co_yield 1;
}

struct Server {
    Detached serve(int)
    {
        co_await Park(&parked);
    }
};

/* Each is made where the one before was freed. */
static void shapes()
{
    const auto lambda = [](int) -> Detached { co_await Park(&parked); };

    at_once();
    throws();
    parked.resume();
    twice(&parked);
    parked.resume();
    parked.destroy();
    for (const Task all = numbers<3>(); !all.own.done();)
        all.own.resume();
    numbers<9>().own.resume();
    endless().own.resume();
    lambda(0);
    parked.resume();
    Server().serve(0);
    parked.resume();
    awaits();
    parked.resume();
    spawns();
    parked.resume();
    other.resume();
    other.resume();
}

/* Misses the end of one coroutine, and the start of the next at its address. */
template <class Action> static void across(Action stop, Action start)
{
    twice(&parked);
    parked.resume();
    stop();
    parked.resume();
    twice(&parked);
    start();
    parked.resume();
    parked.resume();
}

TRACED void shown(Handle handle)
{
    handle.resume();
}

TRACED Detached starts_tracing()
{
    co_await Park(&other);
    sled_start("output=trace.sled quiet=1");
}

int main(int argc, char **argv)
{
    const std::string_view scenario = argv[1];

    count = argc > 2 ? atoi(argv[2]) : 1;
    if (scenario == "told" && (write(1, "ready\n", 6) < 0 || getchar() != EOF))
        return 1;
    if (scenario == "pool" || scenario == "told" || scenario == "parents") {
        Pool pool;

        for (int i = 0; i < count; i++) {
            pool.admit();
            scenario == "parents" ? handle(pool) : request(pool);
        }
    }
    for (int i = 0; scenario == "shapes" && i < count; i++)
        shapes();
    for (int i = 0; scenario == "many" && i < count; i++) {
        twice(&parked);
        parked.resume();
        parked.resume();
    }
    if (scenario == "pause")
        across(
            +[] { sled_pause(); }, +[] { sled_resume(); });
    if (scenario == "unpatch")
        across(
            +[] { sled_unpatch("twice"); }, +[] { sled_patch("twice"); });
    if (scenario == "under") {
        twice(&parked);
        shown(parked);
        parked.resume();
        twice(&parked);
        parked.resume();
        shown(parked);
    }
    if (scenario == "late") {
        twice(&parked);
        starts_tracing();
        other.resume();
        parked.resume();
        parked.resume();
        twice(&parked);
        sled_stop();
        parked.destroy();
    }
}
