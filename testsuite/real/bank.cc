// Four threads serve 1,000, 2,000, 3,000 and 4,000 requests through a shared library. One request
// in five throws there, and a destructor calls the library again as the exception passes.
#include "bank.h"
#include "traced.h"

#include <cstdio>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

static std::mutex books;
static double balance;
static long refused;

struct AuditOnLeaving {
    __attribute__((always_inline, no_instrument_function)) ~AuditOnLeaving()
    {
        bank::audit();
    }
};

namespace bank
{
TRACED double serve(long amount)
{
    const AuditOnLeaving audited;

    return deposit(amount);
}

TRACED void teller(long requests)
{
    double sum = 0;
    long failures = 0;

    for (long amount = 1; amount <= requests; amount++) {
        try {
            sum += serve(amount);
        } catch (const std::domain_error &) {
            failures++;
        }
    }

    const std::lock_guard<std::mutex> lock(books);

    balance += sum;
    refused += failures;
    NOT_A_TAIL_CALL();
}
} // namespace bank

int main()
{
    std::vector<std::thread> tellers;

    for (long requests = 1000; requests <= 4000; requests += 1000)
        tellers.emplace_back(bank::teller, requests);
    for (std::thread &teller : tellers)
        teller.join();
    std::printf("balance %.1f, refused %ld, audited %ld\n", balance, refused, bank::audits());
    return 0;
}
