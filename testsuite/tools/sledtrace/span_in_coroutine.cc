/* Two spans in a coroutine, whose work is done by another that it awaits. */
#include <coroutine>
#include <sled/sled.hpp>
#include <unistd.h>

static std::coroutine_handle<> queued;

struct Queue : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle)
    {
        queued = handle;
    }
};

struct Task {
    struct promise_type {
        struct Return : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> own) noexcept
            {
                return own.promise().awaiter;
            }
        };

        std::coroutine_handle<> awaiter = std::noop_coroutine();

        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        Return final_suspend() noexcept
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

    std::coroutine_handle<promise_type> handle;

    ~Task()
    {
        handle.destroy();
    }
    bool await_ready()
    {
        return false;
    }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiter)
    {
        handle.promise().awaiter = awaiter;
        return handle;
    }
    void await_resume()
    {
    }
};

__attribute__((noipa)) void work()
{
    if (usleep(100))
        _exit(1);
}

__attribute__((noipa)) void finish(sled::Span &span)
{
    span.end();
}

static Task fetch()
{
    co_await Queue{};
    work();
}

static Task serve()
{
    sled::Span direct("direct", 1), helped("helped", 1);

    co_await fetch();
    direct.end();
    finish(helped);
}

int main()
{
    const Task task = serve();

    task.handle.resume();
    queued.resume();
}
