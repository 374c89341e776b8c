/* Scenarios that use sled.hpp. */
#include "scenario.h"

#include <sled/sled.hpp>
#include <string>
#include <type_traits>

static_assert(!std::is_copy_constructible<sled::ScopedTask>::value, "a task does not copy");
static_assert(!std::is_copy_assignable<sled::ScopedTask>::value, "nor by assignment");
static_assert(std::is_nothrow_move_constructible<sled::ScopedTask>::value, "a task moves");
static_assert(std::is_nothrow_move_assignable<sled::ScopedTask>::value, "by assignment too");

#define MOVE(task) static_cast<sled::ScopedTask &&>(task) /* std::move is a call at -O0 */

extern "C" TRACED void work()
{
    NOT_A_TAIL_CALL();
}

/* Before the library's own constructor, in a static program. */
__attribute__((constructor(101))) static UNTRACED void construct()
{
    if (getenv("EARLY"))
        sled::ScopedTask(sled::Domain("net"), "early").end();
}

SCENARIO void everything()
{
    const sled::Domain net("net");
    const sled::StringHandle request("request");
    std::string text;

    text = "parse";
    sled::init();
    sled::set_thread_name(text);
    {
        const sled::ScopedFrame frame(net);
        const sled::ScopedTask outer(net, request);
        const sled::ScopedEvent waiting(text);

        outer.metadata("int", -1).metadata(text, ~0ULL).metadata(request, 0.5F);
        sled::ScopedTask inner(sled::default_domain(), text);
        text = "other";
        work();
        inner.next("reply");
        sled::Marker(net, "sent").metadata("literal", "a").metadata("string", text);
        sled::Marker(request, sled::Scope::thread).metadata("handle", request).metadata("b", true);
    }
    sled::Counter(net, "queue").set(4);
    sled::Counter(sled::Domain(text.assign("net")), "queue").add();
    sled::event(request);
    sled::event_start("wait");
    sled::event_end("wait");
    sled::pause();
    sled::shutdown();
    sled::resume();
    sled::frame_begin();

    assert(net == sled::Domain("net") && net != sled::default_domain());
    assert(sled::default_domain() == sled::Domain("default") && net.enabled());
    assert(request == sled::StringHandle("request") && request != sled::StringHandle(text));
    net.set_enabled(false);
    assert(!net.enabled());
}

SCENARIO void moves()
{
    const sled::Domain net("net");
    sled::ScopedTask task;

    task.end();
    task = sled::ScopedTask(net, "first");
    work();
    {
        sled::ScopedTask moved(MOVE(task));
        sled::ScopedTask &same = moved;

        moved = MOVE(same);
        work();
        moved.end();
        moved.end();
        work();
    }
    task = sled::ScopedTask(net, "replaced");
    task = sled::ScopedTask(net, "second");
    work();
    {
        sled::ScopedTask inner("inner");

        inner = MOVE(task);
        work();
        inner = sled::ScopedTask();
        work();
    }
    const sled::ScopedTask nameless(net, sled::StringHandle());
}

extern "C" TRACED void thrower()
{
    const sled::ScopedTask task("inner");

    throw 1;
}

extern "C" TRACED void passer()
{
    thrower();
    NOT_A_TAIL_CALL();
}

SCENARIO void throws()
{
    const sled::ScopedTask outer("outer");

    try {
        const sled::ScopedTask task("trying");

        passer();
    } catch (int) {
        work();
    }
}

/* Eight annotations a round. */
SCENARIO void idle()
{
    const char *rounds = getenv("ROUNDS");
    const std::string text(100, 'x');
    const sled::Domain net("net");
    const sled::StringHandle handle("handle");
    const sled::Counter counter("counter");

    for (int i = rounds ? atoi(rounds) : 0; i > 0; i--) {
        sled::ScopedTask(net, handle).metadata("key", i);
        sled::ScopedTask(net, "literal").end();
        sled::ScopedTask(net, text).end();
        sled::Marker(net, text).metadata(text, text);
        sled::event(text);
        sled::frame_begin(net);
        counter.add(i);
        SLED_SCOPE("literal");
    }
}
