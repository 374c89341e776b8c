/* The usual kinds of C++20 coroutine, and a pool of threads to run them. */
#ifndef SLED_TESTSUITE_COROUTINE_KINDS_H
#define SLED_TESTSUITE_COROUTINE_KINDS_H

#include <coroutine>
#include <cstdlib>
#include <pthread.h>

using Handle = std::coroutine_handle<>;

/* It starts at once, and frees its own frame. */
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
        }
    };
};

/* It starts when awaited or resumed, ends by resuming whoever awaits it, and has an owner. */
struct Task {
    struct promise_type;
    using Own = std::coroutine_handle<promise_type>;

    struct Final : std::suspend_always {
        Handle await_suspend(Own own) noexcept
        {
            return own.promise().waiter;
        }
    };
    struct promise_type {
        Handle waiter = std::noop_coroutine();

        Task get_return_object()
        {
            return Task(Own::from_promise(*this));
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        Final final_suspend() noexcept
        {
            return {};
        }
        std::suspend_always yield_value(int)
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

    explicit Task(Own handle) : own(handle)
    {
    }
    Task(Task &&other) noexcept : own(other.own)
    {
        other.own = nullptr;
    }
    ~Task()
    {
        if (own)
            own.destroy();
    }
    bool await_ready()
    {
        return false;
    }
    Handle await_suspend(Handle waiter)
    {
        own.promise().waiter = waiter;
        return own;
    }
    void await_resume()
    {
    }

    Own own;
};

/* Awaiting it leaves the coroutine's handle there. */
struct Park : std::suspend_always {
    explicit Park(Handle *place) : place(place)
    {
    }
    void await_suspend(Handle handle)
    {
        *place = handle;
    }

    Handle *place;
};

/* Awaiting it goes on in one of its threads. */
class Pool
{
  public:
    static constexpr unsigned most_alive = 64, threads = 3;

    struct Hop : std::suspend_always {
        explicit Hop(Pool *pool) : pool(pool)
        {
        }
        void await_suspend(Handle handle)
        {
            pool->post(handle);
        }

        Pool *pool;
    };

    Pool()
    {
        for (pthread_t &worker : workers)
            pthread_create(&worker, nullptr, serve, this);
    }
    ~Pool()
    {
        wait_for_fewer_than(1);
        for (unsigned i = 0; i < threads; i++)
            post(nullptr);
        for (pthread_t worker : workers)
            pthread_join(worker, nullptr);
    }
    Hop operator co_await()
    {
        return Hop(this);
    }

    /* Before a request is made, and as its last act. */
    void admit()
    {
        wait_for_fewer_than(most_alive);
        pthread_mutex_lock(&lock);
        alive++;
        pthread_mutex_unlock(&lock);
    }
    void dismiss()
    {
        pthread_mutex_lock(&lock);
        if (--alive % (most_alive / 2) == 0)
            pthread_cond_signal(&fewer);
        pthread_mutex_unlock(&lock);
    }

  private:
    void wait_for_fewer_than(unsigned count)
    {
        pthread_mutex_lock(&lock);
        while (alive >= count)
            pthread_cond_wait(&fewer, &lock);
        pthread_mutex_unlock(&lock);
    }
    void post(Handle handle)
    {
        pthread_mutex_lock(&lock);
        queue[tail++ % most_alive] = handle;
        pthread_cond_signal(&posted);
        pthread_mutex_unlock(&lock);
    }
    Handle take()
    {
        pthread_mutex_lock(&lock);
        while (head == tail)
            pthread_cond_wait(&posted, &lock);

        const Handle handle = queue[head++ % most_alive];

        pthread_mutex_unlock(&lock);
        return handle;
    }
    static void *serve(void *pool)
    {
        while (const Handle handle = static_cast<Pool *>(pool)->take())
            handle.resume();
        return nullptr;
    }

    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t posted = PTHREAD_COND_INITIALIZER, fewer = PTHREAD_COND_INITIALIZER;
    Handle queue[most_alive];
    unsigned head = 0, tail = 0, alive = 0;
    pthread_t workers[threads];
};

#endif
