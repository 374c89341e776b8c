// A server whose requests are coroutines, which move between two threads. One request is slow.
#include <condition_variable>
#include <coroutine>
#include <cstdlib>
#include <deque>
#include <latch>
#include <mutex>
#include <thread>
#include <unistd.h>

// Awaiting a pool moves the coroutine to that pool's thread.
class Pool
{
  public:
    bool await_ready() const
    {
        return false;
    }
    void await_suspend(std::coroutine_handle<> coroutine)
    {
        push(coroutine);
    }
    void await_resume() const
    {
    }
    ~Pool()
    {
        push(nullptr);
        thread.join();
    }

  private:
    void push(std::coroutine_handle<> coroutine)
    {
        const std::lock_guard guard(lock);
        queue.push_back(coroutine);
        changed.notify_one();
    }
    std::coroutine_handle<> take()
    {
        std::unique_lock guard(lock);
        changed.wait(guard, [&] { return !queue.empty(); });
        const auto coroutine = queue.front();
        queue.pop_front();
        return coroutine;
    }

    std::mutex lock;
    std::condition_variable changed;
    std::deque<std::coroutine_handle<>> queue;
    std::thread thread{[this] {
        while (const auto coroutine = take())
            coroutine.resume();
    }};
};

struct Detached {
    struct promise_type {
        Detached get_return_object()
        {
            return {};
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
            std::abort();
        }
    };
};

[[gnu::noipa]] bool read_disk(int id)
{
    return id != 17 || usleep(400000) == 0;
}

Detached handle(int id, Pool &network, Pool &disk, std::latch &done)
{
    co_await network;
    co_await disk;
    read_disk(id);
    co_await network;
    done.count_down();
}

int main(int argc, char **argv)
{
    const int count = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 17;
    std::latch done(count);
    Pool network, disk;

    for (int id = 1; id <= count; id++)
        handle(id, network, disk, done);
    done.wait();
}
