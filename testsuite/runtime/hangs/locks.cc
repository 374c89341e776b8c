// Two threads take two of C++'s mutexes in opposite orders.
#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>

#include <sys/prctl.h>

namespace bank
{

std::mutex accounts;
std::recursive_mutex journal;
std::atomic<int> holding;

template <typename First, typename Second>
__attribute__((noipa)) void transfer(const char *name, First &first, Second &second)
{
    const std::lock_guard<First> outer(first);

    prctl(PR_SET_NAME, name);
    if (++holding == 2) {
        std::puts("ready");
        std::fflush(stdout);
    }
    while (holding < 2)
        std::this_thread::yield();

    const std::lock_guard<Second> inner(second);
}

} // namespace bank

int main()
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    prctl(PR_SET_NAME, "waiter");

    std::thread payer([] { bank::transfer("payer", bank::accounts, bank::journal); });
    std::thread auditor([] { bank::transfer("auditor", bank::journal, bank::accounts); });

    payer.join();
    auditor.join();
}
