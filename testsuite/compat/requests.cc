// The program behind the sample of values, waits and requests: three jobs, each with a span, two
// followed calls, a coroutine of two pieces, and a sleep.
#include <sled/sled.hpp>

#include <coroutine>
#include <unistd.h>

#define KEPT __attribute__((noipa))

enum Kind {
    GET,
    PUT
};

struct Job {
    int id;
    Kind kind;
    const char *key;
};

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_never initial_suspend()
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

static KEPT Task pause_once()
{
    co_await std::suspend_always{};
}

static KEPT int submit(const Job *job)
{
    return job->id;
}

static KEPT double work(const Job *job)
{
    usleep(1000);
    return job->id / 2.0;
}

int main()
{
    const Job jobs[] = {{1, GET, "one"}, {2, PUT, "two"}, {3, GET, nullptr}};

    for (const Job &job : jobs) {
        const sled::Span span{"order", 100U + static_cast<unsigned>(job.id)};
        const Task task = pause_once();

        submit(&job);
        work(&job);
        task.handle.resume();
    }
}
