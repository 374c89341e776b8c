/* Tasks that are held across co_await, and others beside them. Usage: app SCENARIO */
#include "kinds.h"
#include "traced.h"

#include <memory>
#include <sled/sled.hpp>
#include <string_view>
#include <unistd.h>

TRACED void work()
{
}

Detached holds(const char *name, Handle *place)
{
    sled::ScopedTask task(name);

    co_await Park(place);
    task.metadata("of", name).metadata("number", -7);
}

Detached holds_block(const char *name, Handle *place)
{
    SLED_SCOPE(name);

    co_await Park(place);
}

/* The first to begin is the first to end. */
static void take_turns(Detached (*hold)(const char *, Handle *))
{
    Handle first, second;

    hold("brief", &first);
    hold("long", &second);
    first.resume();
    usleep(200000);
    second.resume();
}

Detached hops(Pool &pool)
{
    {
        sled::ScopedTask whole("whole");

        for (int i = 0; i < 3; i++) {
            co_await pool;

            sled::ScopedTask step("step");

            work();
        }
    }
    pool.dismiss();
}

/* Tasks on the stack end while one that is held is open, and are open as it ends. */
static void among_others()
{
    Handle handle;

    {
        sled::ScopedTask task("before");

        holds("long", &handle);
    }
    usleep(200000);

    sled::ScopedTask task("after");

    handle.resume();
    work();
}

static void on_heap()
{
    auto outer = std::make_unique<sled::ScopedTask>("outer");
    sled::ScopedTask inner("inner");

    work();
    inner.end();
    outer->metadata("number", 1);
    outer->next("next");
    work();
}

int main(int, char **argv)
{
    const std::string_view scenario = argv[1];

    if (scenario == "turns" || scenario == "blocks")
        take_turns(scenario == "turns" ? holds : holds_block);
    if (scenario == "others")
        among_others();
    if (scenario == "mixed") {
        Handle handle;

        sled::ScopedTask("either").end();
        holds("either", &handle);
        handle.resume();
    }
    if (scenario == "heap")
        on_heap();
    if (scenario == "pool") {
        Pool pool;

        for (int i = 0; i < 5000; i++) {
            pool.admit();
            hops(pool);
        }
    }
}
