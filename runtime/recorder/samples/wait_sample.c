/* The samples at waits are paid for out of a credit that grows as the budget allows. */
#include "recorder/samples/wait_sample.h"

#include "os/clock.h"
#include "recorder/samples/overdue.h"
#include "recorder/samples/own_sample.h"
#include "recorder/slow_path.h"
#include "session/state.h"
#include "session/thread.h"

enum {
    MILLION = 1000000,
    USUAL_COST_NS = 5000,
    /* The first samples read the mappings and the tables. */
    MOST_CREDIT_NS = 5000000,
    /* Shorter waits are left to the watchdog, which samples them once they add up. */
    WAITS_IN_LIMIT = 8,
    /* A waker has not waited, so its samples are rarer: in multiples of the shortest wait. */
    QUIET_WAKER = 5,
    BUSY_WAKER = 5, /* in multiples of that */
};

static int64_t credit_ns;
static uint64_t earned_at; /* in ticks */
uint64_t wait_sample_shortest;

void wait_samples_reset(void)
{
    const struct options *options = session_options();

    credit_ns = MOST_CREDIT_NS;
    earned_at = clock_ticks();
    wait_sample_shortest = options->budget && options->mode != MODE_PROFILE
                               ? clock_ns_to_ticks(2ULL * USUAL_COST_NS * MILLION / options->budget)
                               : UINT64_MAX;
}

static bool write_paid(struct log *log, uint64_t time, const void *kind)
{
    const struct sled_sample head = {*(const uint8_t *)kind, .ticks = time, time, time};
    const bool written = own_sample_write(log, head, NULL);
    const uint64_t cost_ns = clock_ticks_to_ns(clock_ticks() - time);

    /* Much more than that was spent preempted. */
    __atomic_sub_fetch(&credit_ns,
                       (int64_t)(cost_ns < MOST_CREDIT_NS / 8 ? cost_ns : MOST_CREDIT_NS / 8),
                       __ATOMIC_RELAXED);
    return written;
}

static bool earn(void)
{
    const uint64_t now = clock_ticks();
    const uint64_t since = __atomic_exchange_n(&earned_at, now, __ATOMIC_RELAXED);
    const uint64_t earned = now > since ? budget_for_samples(clock_ticks_to_ns(now - since)) : 0;
    const int64_t credit = __atomic_add_fetch(&credit_ns, (int64_t)earned, __ATOMIC_RELAXED);

    if (credit > MOST_CREDIT_NS)
        __atomic_store_n(&credit_ns, MOST_CREDIT_NS, __ATOMIC_RELAXED);
    return credit > 0;
}

static uint64_t shortest_that_matters(void)
{
    const uint64_t limit_ns = overdue_least_limit_ns();

    return limit_ns == UINT64_MAX ? 0 : clock_ns_to_ticks(limit_ns / WAITS_IN_LIMIT);
}

void wait_sample_before_exit(uint64_t ticks)
{
    if (ticks >= wait_sample_shortest && ticks >= shortest_that_matters() && earn())
        slow_path_write(write_paid, &(uint8_t){SLED_SAMPLE_CALL});
}

/* One that has held a lock for long has not released it for as long. */
void wait_sample_before_wake(void)
{
    if (wait_sample_shortest == UINT64_MAX || !hot.thread)
        return;

    struct thread_sampling *sampling = &hot.thread->sampling;
    const uint64_t now = clock_ticks();
    const uint64_t matters = shortest_that_matters(), least = QUIET_WAKER * wait_sample_shortest;
    const uint64_t quiet = matters > least ? matters : least;
    const bool is_due =
        now - sampling->woke_at >= quiet || now - sampling->wake_sampled_at >= BUSY_WAKER * quiet;

    sampling->woke_at = now;
    if (!is_due || !earn())
        return;
    sampling->wake_sampled_at = now;
    slow_path_write(write_paid, &(uint8_t){SLED_SAMPLE_WAKE});
}
