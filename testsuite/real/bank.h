// What bank_library.cc, a shared library, offers to bank.cc.
#ifndef TESTSUITE_BANK_H
#define TESTSUITE_BANK_H

namespace bank
{
// Throws std::domain_error for every fifth amount.
double deposit(long amount);
void audit();
long audits();
} // namespace bank

#endif
