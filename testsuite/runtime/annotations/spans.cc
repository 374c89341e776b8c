/* Spans that cross threads. The first argument names a scenario. */
#include "traced.h"

#include <sled/sled.hpp>

#include <cstring>
#include <thread>
#include <unistd.h>

static const sled::Domain net("net");
static const sled::StringHandle request("request"), queued("queued");

TRACED void tick()
{
}

TRACED void finish(uint64_t key)
{
    sled_span_end(net.get(), request.get(), key);
}

/* Two names share a key, and end in the order in which they began. */
static void cross()
{
    sled_span_begin(net.get(), request.get(), 7);
    sled_span_begin(net.get(), queued.get(), 7);
    std::thread(finish, 7).join();
    sled_span_end(net.get(), queued.get(), 7);

    sled::Span moved(net, "moved", 8), kept;

    kept = std::move(moved);
    net.set_enabled(false);
    std::thread([span = std::move(kept)]() mutable { span.end(); }).join();
    sled::Span unheard(net, "unheard", 9);
}

static void misuse()
{
    sled::event_start("wait");
    sled_task_begin(net.get(), request.get());
    std::thread([] {
        sled::event_end("wait");
        sled_task_end(net.get());
    }).join();
}

/* Of the keys 1 to 3, only 2 is slow, and its thread goes round its ring meanwhile. */
static void slow()
{
    for (uint64_t key = 1; key <= 3; key++) {
        sled_span_begin(net.get(), request.get(), key);
        for (int i = 0; key == 2 && i < 100000; i++)
            tick();
        usleep(key == 2 ? 600000 : 0);
        std::thread(finish, key).join();
    }
}

static void leak()
{
    for (uint64_t key = 100; key < 140000; key++)
        sled_span_begin(net.get(), request.get(), key);
    slow();
}

int main(int, char **argv)
{
    (!strcmp(argv[1], "cross")    ? cross
     : !strcmp(argv[1], "misuse") ? misuse
     : !strcmp(argv[1], "slow")   ? slow
                                  : leak)();
}
