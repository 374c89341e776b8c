// Exceptions and cancellation, through wrappers.
extern "C" {
#include "library.h"
}
#include "scenario.h"

#include <pthread.h>
#include <unistd.h>

static int destroyed;

struct Guard {
    UNTRACED ~Guard()
    {
        destroyed++;
    }
};

extern "C" TRACED int thrower()
{
    const Guard guard;

    throw 7;
}

SCENARIO void throws()
{
    try {
        lib_call(thrower);
    } catch (int value) {
        assert(lib_add(value, destroyed) == 8);
    }
}

extern "C" TRACED void *sleeper(void *)
{
    const Guard guard;

    for (;;)
        pause();
}

SCENARIO void cancels()
{
    pthread_t thread;
    void *result = nullptr;

    pthread_create(&thread, nullptr, sleeper, nullptr);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    assert(result == PTHREAD_CANCELED && destroyed == 1);
}
