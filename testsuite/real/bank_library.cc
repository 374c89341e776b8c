// The shared library of bank.cc.
#include "bank.h"
#include "traced.h"

#include <atomic>
#include <stdexcept>

namespace bank
{
static std::atomic<long> audit_count;

TRACED void validate(long amount)
{
    if (amount % 5 == 0)
        throw std::domain_error("refused");
}

TRACED double deposit(long amount)
{
    validate(amount);
    return static_cast<double>(amount) / 2;
}

TRACED void audit()
{
    audit_count++;
}

TRACED long audits()
{
    return audit_count;
}
} // namespace bank
