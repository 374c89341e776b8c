/* libstdc++ has no sleds, and waits for a future through syscall(). */
#include "asleep.h"
#include "scenario.h"

#include <cstring>
#include <future>

extern "C" TRACED void *consumer(void *future)
{
    become_sleeper();
    assert(static_cast<std::future<int> *>(future)->get() == 7);
    return nullptr;
}

SCENARIO void promised(void)
{
    std::promise<int> promise;
    std::future<int> future = promise.get_future();
    uintptr_t shared_state;

    memcpy(&shared_state, static_cast<void *>(&future), sizeof shared_state);

    const pthread_t thread = start_thread(consumer, &future);

    until_asleep_on(shared_state, 64);
    promise.set_value(7);
    pthread_join(thread, nullptr);
}
