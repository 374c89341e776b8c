/* libc's own functions, past any that interpose on them, and what its locks look like. */
#ifndef SLED_BLOCKING_ORIGINALS_H
#define SLED_BLOCKING_ORIGINALS_H

#include "blocking/wrapper.h"

#include <time.h>

/* A function that takes a lock. The sure way to tell whether it must wait is to try the lock first.
   But a sanitizer or a preloaded library must see the very calls that the program makes; so unless
   the function is libc's own, the wrapper only looks at the lock, and may miss a wait that begins
   just then. */
struct acquirer {
    struct wrapped wrapped;
    any_function *original;
    any_function *attempt; /* never waits */
};

/* The row for wrap_SYMBOL and acquirer_SYMBOL. */
#define ACQUIRER_ROW(symbol) \
    WRAPPED_ROW(#symbol, NULL, wrap_##symbol, acquirer_##symbol.wrapped, true)

/* These two as ordinary code. The first returns NULL if libc has no such function. */
any_function *original_of(const char *symbol);
void acquirer_prepare(struct acquirer *acquirer, const char *symbol, const char *attempt);

static inline bool acquirer_may_try(const struct acquirer *acquirer)
{
    return acquirer->wrapped.real == acquirer->original;
}

/* libc refuses any other even for a lock that is free, which must then not be tried first. */
static inline bool clock_is_valid(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

static inline bool deadline_is_valid(clockid_t clock, const struct timespec *deadline)
{
    return clock_is_valid(clock) && deadline && (unsigned long)deadline->tv_nsec < 1000000000;
}

/* Which word of a pthread_cond_t counts its waiters, or -1 if none was found. */
int find_condition_waiters(void);

#endif
