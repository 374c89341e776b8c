/* Processor time over a stretch of the past, and what of it went to tracing. */
#ifndef SLED_SESSION_ACCOUNT_H
#define SLED_SESSION_ACCOUNT_H

#include "session/meter.h"

/* Shares, such as the budget, are in millionths. */
#define ACCOUNT_WHOLE 1000000

/* Far over budget, the program's own time is a small difference of two large ones, and one of those
   is an estimate. It is taken to be at least this part of all the time. */
#define ACCOUNT_LEAST_OWN_PART 16

struct account {
    uint64_t spent_ns; /* by the whole process */
    uint64_t cost_ns[COSTS];
};

static inline void account_add(struct account *account, const struct account *more)
{
    account->spent_ns += more->spent_ns;
    for (enum cost cost = 0; cost < COSTS; cost++)
        account->cost_ns[cost] += more->cost_ns[cost];
}

/* Halves it until it is no longer than `span_ns`, and returns how many times. */
static inline unsigned account_fade(struct account *account, uint64_t span_ns)
{
    unsigned halvings = 0;

    for (; account->spent_ns > span_ns; account->spent_ns /= 2)
        halvings++;
    for (enum cost cost = 0; cost < COSTS; cost++)
        account->cost_ns[cost] >>= halvings;
    return halvings;
}

/* The sum of the costs from `first` on. */
static inline uint64_t account_cost_ns(const struct account *account, enum cost first)
{
    uint64_t ns = 0;

    for (enum cost cost = first; cost < COSTS; cost++)
        ns += account->cost_ns[cost];
    return ns;
}

/* What the program would have taken with no tracing. */
static inline uint64_t account_own_ns(const struct account *account)
{
    const uint64_t cost_ns = account_cost_ns(account, 0);
    const uint64_t least_ns = account->spent_ns / ACCOUNT_LEAST_OWN_PART;

    return account->spent_ns > cost_ns + least_ns ? account->spent_ns - cost_ns : least_ns;
}

static inline uint64_t account_share_of(uint64_t ns, uint64_t share)
{
    return ns / ACCOUNT_WHOLE * share + ns % ACCOUNT_WHOLE * share / ACCOUNT_WHOLE;
}

#endif
