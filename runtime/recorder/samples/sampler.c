/* Decides when to sample, and how often. Sampling is paid for out of a credit that grows as the
   budget allows. Looking for overdue calls cannot be done without, and is only slowed down. */
#include "recorder/samples/sampler.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "os/fork_page.h"
#include "recorder/file/writer.h"
#include "recorder/samples/subjects.h"
#include "recorder/samples/tripwire.h"
#include "recorder/snapshot/saver.h"
#include "session/session.h"
#include "session/thread.h"

enum {
    MILLION = 1000000,
    CREDIT_SPAN_NS = 400000000, /* at most half the budget's share of this is saved up */
    INTERRUPT_NS = 10000,       /* what a sample by the kernel costs its thread */
    POLLS_IN_LIMIT = 4,
    SHORTEST_POLL_NS = 1000000,
    LONGEST_POLL_NS = 1000000000,
    SHORTEST_PERIOD_NS = 500000,
    LONGEST_PERIOD_NS = 32000000,
    /* The period doubles whenever a call is so many periods old. */
    PERIODS_IN_AGE = 64,
    PERIODS_IN_ROUND = 2,
    LAYINGS_IN_AGE = 4,
};

static struct sampler {
    uint32_t trace;
    uint32_t generation;
    int64_t credit_ns;
    uint64_t earned_at;    /* CLOCK_MONOTONIC */
    uint64_t processor_ns; /* the watchdog's */
    uint64_t poll_cost_ns; /* on average */
    bool is_sampling;
    uint64_t round_at; /* these three in ticks */
    uint64_t laid_at;  /* 0 if not since sampling began */
    uint64_t next_laying;
} sampler;

static uint64_t time_to_earn(uint64_t cost_ns)
{
    return cost_ns * 2 * MILLION / session_options()->budget;
}

static int64_t full_credit(void)
{
    return (int64_t)(CREDIT_SPAN_NS / 2 * session_options()->budget / MILLION);
}

static void notice_new_trace(void)
{
    if (sampler.trace == writer_serial() && sampler.generation == process.generation)
        return;
    tripwire_remove();
    subjects_reset(sampler.generation != process.generation);
    sampler =
        (struct sampler){writer_serial(), process.generation, full_credit(), clock_monotonic(),
                         .processor_ns = clock_read(CLOCK_THREAD_CPUTIME_ID)};
}

/* Returns what the watchdog has cost since the last time. */
static uint64_t settle_account(void)
{
    const uint64_t now = clock_monotonic(), processor_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t cost_ns = processor_ns - sampler.processor_ns;
    const int64_t full = full_credit();

    hot.thread->meter.pays_for_itself = true;
    meter_charge(sampler.is_sampling ? COST_SAMPLES : COST_WATCHDOG, cost_ns);
    budget_settle(&hot.thread->meter, clock_ticks());
    sampler.credit_ns += (int64_t)budget_for_samples(now - sampler.earned_at) -
                         (int64_t)((sampler.is_sampling ? cost_ns : 0) + tripwire_take_cost_ns());
    sampler.credit_ns = sampler.credit_ns < full ? sampler.credit_ns : full;
    sampler.earned_at = now;
    sampler.processor_ns = processor_ns;
    return cost_ns;
}

static bool has_credit(unsigned eighths)
{
    return sampler.credit_ns > full_credit() / 8 * eighths;
}

/* Half is kept for the calls that do pass their limits. It takes more to begin than to go on. */
static bool can_afford(const struct overdue *overdue)
{
    return has_credit((overdue->is_past_limit ? 0U : 4U) + !sampler.is_sampling);
}

static uint64_t period_for(uint64_t age_ns)
{
    uint64_t period = SHORTEST_PERIOD_NS;

    while (period < LONGEST_PERIOD_NS &&
           (period * PERIODS_IN_AGE < age_ns || period < time_to_earn(INTERRUPT_NS)))
        period *= 2;
    return has_credit(2) ? period : 4 * period;
}

/* Traps slow the call itself. Until it is past its limit, they may add only the budget's share. */
static void use_tripwire(const struct overdue *overdue, uint64_t round_ns, uint32_t *bell)
{
    const uint64_t now = clock_ticks(), safe_ns = time_to_earn(TRIPWIRE_COST_NS);
    const uint64_t pause = clock_ns_to_ticks(most(round_ns, overdue->age_ns / LAYINGS_IN_AGE));

    if ((sampler.laid_at && tripwire_tend()) || now < sampler.next_laying)
        return;
    if (!overdue->is_past_limit &&
        (overdue->limit_ns < safe_ns / 2 ||
         (sampler.laid_at && now - sampler.laid_at < clock_ns_to_ticks(safe_ns / 2))))
        return;
    tripwire_lay(sampler.laid_at ? sampler.laid_at : sampler.round_at, pause / 2, bell);
    sampler.laid_at = now;
    sampler.next_laying = now + pause;
}

static uint64_t sample(const struct overdue *overdue, uint32_t *bell)
{
    const uint64_t now = clock_ticks(), period_ns = period_for(overdue->age_ns);

    if (!sampler.is_sampling) {
        sampler.round_at = now;
        sampler.laid_at = sampler.next_laying = 0;
    }
    sampler.is_sampling = true;

    struct round round = {period_ns, sampler.round_at, .takes_others = has_credit(3)};

    subjects_sample(overdue, &round);
    sampler.credit_ns -= (int64_t)round.interrupts * INTERRUPT_NS;
    meter_charge(COST_SAMPLES, (uint64_t)round.interrupts * INTERRUPT_NS);
    if (round.needs_tripwire)
        use_tripwire(overdue, PERIODS_IN_ROUND * period_ns, bell);
    else if (sampler.laid_at)
        tripwire_tend();
    sampler.round_at = now;
    return PERIODS_IN_ROUND * period_ns;
}

static void rest(void)
{
    subjects_rest();
    tripwire_remove();
    sampler.is_sampling = false;
}

static uint64_t affordable_poll_ns(void)
{
    return least(sampler.poll_cost_ns * LONGEST_POLL_NS / (budget_for_samples(LONGEST_POLL_NS) + 1),
                 LONGEST_POLL_NS);
}

static uint64_t run(uint32_t *bell)
{
    const uint64_t cost_ns = settle_account();
    const struct overdue *overdue = overdue_look();
    uint64_t wait_ns = overdue_least_limit_ns() / POLLS_IN_LIMIT;

    if (!sampler.is_sampling)
        sampler.poll_cost_ns += cost_ns / 16 - sampler.poll_cost_ns / 16;
    if (overdue->is_any && can_afford(overdue))
        wait_ns = least(wait_ns, sample(overdue, bell));
    else if (sampler.is_sampling)
        rest();
    return most(most(least(least(wait_ns, overdue->next_ns), LONGEST_POLL_NS), SHORTEST_POLL_NS),
                sampler.is_sampling ? 0 : affordable_poll_ns());
}

void sampler_begin(void)
{
    subjects_begin(sampler_is_needed(session_options()));
}

uint64_t sampler_run(uint32_t *bell)
{
    if (!saver_enter_flight())
        return LONGEST_POLL_NS;
    notice_new_trace();

    const uint64_t wait_ns = run(bell);

    session_leave();
    return wait_ns;
}

void sampler_end(void)
{
    if (sampler.generation == process.generation)
        subjects_release();
    subjects_end();
}
