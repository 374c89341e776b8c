/* In each scenario, `request` is slow for one reason, in another thread. That thread starts on its
   slow work only once its waiter is asleep, so load cannot change the story. */
#include "scenario.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <semaphore.h>
#include <string.h>
#include <thread>
#include <unistd.h>

namespace shop
{
struct shelf {
    long count;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
} stock;
} // namespace shop

static pthread_mutex_t journal = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
static std::mutex queue_lock;
static std::condition_variable has_room;
static bool is_compacted;
static sem_t tokens;
static std::atomic<int> ready;
static std::atomic<pid_t> in_request, in_middle;

/* Until the thread has given its tid, and then sleeps. */
static UNTRACED void await_sleeper(const std::atomic<pid_t> &tid)
{
    for (char text[64] = ""; !strstr(text, ") S ");) {
        sched_yield();
        if (!tid)
            continue;
        snprintf(text, sizeof text, "/proc/self/task/%d/stat", tid.load());

        FILE *file = fopen(text, "r");

        assert(file && fgets(text, sizeof text, file));
        fclose(file);
    }
}

static UNTRACED void await_ready(int count)
{
    while (ready < count)
        sched_yield();
}

static UNTRACED std::thread start(const char *name, void (*work)())
{
    return std::thread([=] {
        pthread_setname_np(pthread_self(), name);
        work();
    });
}

SCENARIO void doze()
{
    for (int i = 0; i < 150; i++)
        usleep(1000);
}

SCENARIO void request(void (*wait)())
{
    in_request = gettid();
    wait();
    NOT_A_TAIL_CALL();
}

SCENARIO void take_stock()
{
    pthread_mutex_lock(&shop::stock.lock);
    pthread_mutex_unlock(&shop::stock.lock);
}

SCENARIO void audit()
{
    pthread_mutex_lock(&journal);
    ready++;
    await_sleeper(in_middle);
    await_sleeper(in_request);
    doze();
    pthread_mutex_unlock(&journal);
}

SCENARIO void restock()
{
    pthread_mutex_lock(&shop::stock.lock);
    await_ready(1);
    ready++;
    in_middle = gettid();
    pthread_mutex_lock(&journal);
    pthread_mutex_unlock(&journal);
    pthread_mutex_unlock(&shop::stock.lock);
}

SCENARIO void chain()
{
    std::thread auditor = start("auditor", audit), clerk = start("clerk", restock);

    await_ready(2);
    request(take_stock);
    auditor.join();
    clerk.join();
}

SCENARIO void make_room()
{
    std::unique_lock<std::mutex> hold(queue_lock);

    while (!is_compacted)
        has_room.wait(hold);
}

SCENARIO void compact()
{
    await_sleeper(in_request);
    doze();

    const std::lock_guard<std::mutex> hold(queue_lock);

    is_compacted = true;
    has_room.notify_all();
}

SCENARIO void condition()
{
    std::thread compactor = start("compactor", compact);

    request(make_room);
    compactor.join();
}

SCENARIO void take_token()
{
    assert(sem_wait(&tokens) == 0);
}

SCENARIO void refill()
{
    await_sleeper(in_request);
    doze();
    sem_post(&tokens);
}

SCENARIO void semaphore()
{
    sem_init(&tokens, 0, 0);

    std::thread filler = start("filler", refill);

    request(take_token);
    filler.join();
}

SCENARIO void reindex()
{
    pthread_rwlock_wrlock(&index_lock);
    pthread_rwlock_unlock(&index_lock);
}

SCENARIO void scan()
{
    pthread_rwlock_rdlock(&index_lock);
    ready++;
    await_sleeper(in_request);
    doze();
    pthread_rwlock_unlock(&index_lock);
}

SCENARIO void reader()
{
    std::thread scanner = start("scanner", scan);

    await_ready(1);
    request(reindex);
    scanner.join();
}
