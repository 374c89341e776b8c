/* Spins briefly, and then sleeps on a futex. */
#include "os/lock.h"

#include "os/signals.h"

#include <linux/futex.h>

_Static_assert(LOCKS <= FORK_PAGE_LOCKS, "each lock needs a word in the fork page");

enum lock_state {
    UNLOCKED,
    LOCKED,
    CONTENDED,
};

enum {
    /* About as long as saving one buffer, the longest common wait. */
    SPINS = 4000,
};

#ifdef SLED_DEBUG

/* By thread id, since not every thread that takes a lock has thread-local storage. */
static pid_t owners[LOCKS];

static void check_may_take(enum lock which)
{
    signal_mask mask = 0;

    sys_sigprocmask(SIG_BLOCK, NULL, &mask);
    DEBUG_ASSERT((mask & ALL_BUT_FAULTS) == ALL_BUT_FAULTS);
    for (enum lock later = which; later < LOCKS; later++)
        DEBUG_ASSERT(!process.locks[later] || owners[later] != sys_gettid());
}

#define NOTE_OWNER(which, thread) (owners[which] = (thread))

#else

#define check_may_take(which) ((void)0)
#define NOTE_OWNER(which, thread) ((void)0)

#endif

static void take(uint32_t *word)
{
    for (int spin = 0; spin < SPINS; spin++) {
        uint32_t expected = UNLOCKED;

        if (__atomic_load_n(word, __ATOMIC_RELAXED) == UNLOCKED &&
            __atomic_compare_exchange_n(word, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_RELAXED))
            return;
        machine_relax();
    }
    while (__atomic_exchange_n(word, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
        sys_futex(word, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void lock(enum lock which)
{
    check_may_take(which);
    take(&process.locks[which]);
    NOTE_OWNER(which, sys_gettid());
}

void unlock(enum lock which)
{
    uint32_t *word = &process.locks[which];

    NOTE_OWNER(which, 0);
    if (__atomic_exchange_n(word, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        sys_futex(word, FUTEX_WAKE_PRIVATE, 1, NULL);
}
