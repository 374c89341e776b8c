/* Calls made before main, after it, as threads end, and by coroutines. */
#include "traced.h"

#include <coroutine>
#include <cstdlib>
#include <pthread.h>

#define EMPTY(name)               \
    extern "C" TRACED void name() \
    {                             \
        NOT_A_TAIL_CALL();        \
    }

extern "C" __attribute__((constructor)) void early();
extern "C" __attribute__((destructor)) void late();
EMPTY(early)
EMPTY(late)
EMPTY(constructed)
EMPTY(destroyed)
EMPTY(thread_local_destroyed)
EMPTY(at_exit)
EMPTY(resumed)

extern "C" TRACED void key_destroyed(void *)
{
}

static struct Global {
    Global()
    {
        constructed();
    }
    ~Global()
    {
        destroyed();
        NOT_A_TAIL_CALL();
    }
} global;

struct Local {
    ~Local()
    {
        thread_local_destroyed();
        NOT_A_TAIL_CALL();
    }
};

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<> handle;
};

static Task steps()
{
    for (int i = 0; i < 3; i++) {
        resumed();
        co_await std::suspend_always{};
    }
}

extern "C" TRACED void *resume(void *handle)
{
    static thread_local Local local;
    pthread_key_t key;

    pthread_key_create(&key, key_destroyed);
    pthread_setspecific(key, handle);
    std::coroutine_handle<>::from_address(handle).resume();
    return nullptr;
}

int main()
{
    void *const handle = steps().handle.address();
    pthread_t thread;

    atexit(at_exit);
    resume(handle);
    pthread_create(&thread, nullptr, resume, handle);
    pthread_join(thread, nullptr);
    resume(handle);
    resume(handle);
    return 0;
}
