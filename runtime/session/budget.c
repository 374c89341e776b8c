/* Functions may cost what is left of the budget after all that must be kept, and after repaying
   what was overspent, as in starting. A function that is called often enough to matter is short,
   since its calls fit in the time. */
#include "session/budget.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "os/fork_page.h"
#include "os/lock.h"
#include "os/wait.h"
#include "session/account.h"
#include "session/advice.h"
#include "session/excess.h"
#include "session/session.h"
#include "session/traps.h"
#include "session/view.h"

enum {
    /* The rest of the budget is left for what cannot be measured, such as the program's own cache
       misses. */
    MEASURED_PERCENT = 55,
    /* Dropping all for the sake of what is kept would leave a snapshot nothing to show. */
    LEAST_PART = 4,
    /* Drop more than is needed, so as not to patch again soon. */
    AIM_PERCENT = 70,
    /* Far over budget, the program's own time is little known: go by steps. */
    LEAST_KEPT_PART = 16,
    SAMPLES_PART = 4,
    /* A process that hardly runs may still be watched and sampled as if it ran for this part of the
     * time. */
    LEAST_LOAD_PART = 4,
    FEWEST_CALLS = 4,
    COST_CLASSES = 128,

    /* These are in processor time. */
    RECENT_NS = 200000000, /* functions are judged by so much of the past */
    LASTING_NS = 2000000000,
    DOUBT_NS = 100000000, /* what is kept is spread over so much more, lest one job look a habit */
    REPAYMENT_NS = 1000000000,
    MOST_SAVED_NS = 2000000000, /* the budget's share of it */
    DEBTS_IN_SAVED = 5,
    PATCHINGS_IN_RECENT = 8,

    /* These are costs. */
    FIRST_BURST_NS = 1000000,
    LEAST_PATCHING_NS = 250000,
    MOST_UNSETTLED_NS = 10000000,
    MOST_OVERDUE_NS = 1000000,
    UNSEEN_NS = 400000, /* of each thread: the calls in its buffer, and its end */
};

enum settling {
    SETTLED,
    SETTLING,
    SETTLING_AWAITED,
};

#define LONGEST_WAIT_NS 1000000000ULL
#define FIRST_RETRY_NS 2000000000ULL
#define LAST_RETRY_NS 64000000000ULL

/* Under LOCK_CONTROL. Any thread may read those from `due_ns` on. */
static struct budget {
    uint64_t processor_ns, monotonic_ns; /* as of the last settling */
    struct account recent;               /* fades together with the functions' tallies */
    struct account lasting;
    uint64_t busy_ns, elapsed_ns; /* these fade together, as time passes */
    int64_t balance_ns;
    uint64_t patching_ns; /* what the latest took */
    uint64_t finding_ns;  /* what it has cost to find and drop all that is now dropped */
    uint64_t retry_wait_ns;
    uint64_t due_ns;      /* settle once functions have cost this much more */
    uint64_t retry_ticks; /* UINT64_MAX while nothing is dropped */
    uint64_t load;        /* the share of one processor that the program uses, at most the whole */
    uint32_t drops;
    uint32_t settling; /* an enum settling */
    bool has_tallied;
} budget = {.retry_ticks = UINT64_MAX};

static uint64_t measured_share(void)
{
    return most(session.options.budget * MEASURED_PERCENT / 100, 1);
}

void budget_start(struct meter *meter)
{
    if (session.options.budget)
        meter_time_exactly(meter);
    meter_start();
    advice_start();
    excess_start();
    traps_lift();
    for (uint32_t id = 1; budget.has_tallied && id <= function_last_id(); id++)
        *function_tally(id) = (struct function_tally){0};
    budget = (struct budget){.processor_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID),
                             .monotonic_ns = clock_monotonic(),
                             .patching_ns = LEAST_PATCHING_NS,
                             .retry_wait_ns = FIRST_RETRY_NS,
                             .due_ns = FIRST_BURST_NS,
                             .retry_ticks = process.generation ? UINT64_MAX : budget.retry_ticks,
                             .load = ACCOUNT_WHOLE,
                             .drops = budget.drops,
                             .has_tallied = session.options.budget != 0};
}

void budget_review(struct meter *meter, const uint32_t *entries, size_t count)
{
    __atomic_store_n(&budget.has_tallied, true, __ATOMIC_RELAXED);
    if (session.options.budget)
        meter_charge_calls(meter, entries, count, 1);
    else
        advice_review(meter, entries, count);
}

uint32_t budget_drops(void)
{
    return __atomic_load_n(&budget.drops, __ATOMIC_ACQUIRE);
}

uint64_t budget_for_samples(uint64_t ns)
{
    const uint64_t load = __atomic_load_n(&budget.load, __ATOMIC_RELAXED);

    return account_share_of(account_share_of(ns, most(load, ACCOUNT_WHOLE / LEAST_LOAD_PART)),
                            session.options.budget) /
           SAMPLES_PART;
}

/* Long enough that an excess of one patching's cost is a small part of what it allows. */
static uint64_t recent_span_ns(void)
{
    return most(RECENT_NS,
                budget.patching_ns * PATCHINGS_IN_RECENT * ACCOUNT_WHOLE / measured_share());
}

static void fade_recent(void)
{
    const unsigned halvings = account_fade(&budget.recent, recent_span_ns());

    for (uint32_t id = 1, last = halvings ? function_last_id() : 0; id <= last; id++)
        if (function_tally(id)->cost_ns)
            function_tally(id)->cost_ns >>= least(halvings, 31);
}

/* Costs come in lumps, after the time that they were part of. So the balance takes them at face
   value, and may well find that the program's own time has gone backwards. */
static void update_balance(const struct account *latest)
{
    const uint64_t share = measured_share(), cost_ns = account_cost_ns(latest, 0);
    const int64_t lowest = -(int64_t)(DEBTS_IN_SAVED * account_share_of(MOST_SAVED_NS, share));
    const int64_t highest =
        (int64_t)most(account_share_of(MOST_SAVED_NS, share), 2 * budget.finding_ns);
    const int64_t balance = budget.balance_ns + (int64_t)account_share_of(latest->spent_ns, share) -
                            (int64_t)(cost_ns + account_share_of(cost_ns, share));

    budget.balance_ns = balance < lowest ? lowest : balance > highest ? highest : balance;
}

static void update_load(uint64_t own_ns)
{
    const uint64_t now = clock_monotonic();

    budget.busy_ns += own_ns;
    budget.elapsed_ns += now - budget.monotonic_ns;
    budget.monotonic_ns = now;
    for (; budget.elapsed_ns > LASTING_NS; budget.elapsed_ns /= 2)
        budget.busy_ns /= 2;
    __atomic_store_n(
        &budget.load,
        least((budget.busy_ns + DOUBT_NS) * ACCOUNT_WHOLE / (budget.elapsed_ns + DOUBT_NS),
              ACCOUNT_WHOLE),
        __ATOMIC_RELAXED);
}

static void update_accounts(void)
{
    const uint64_t processor_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    struct account latest = {processor_ns - least(processor_ns, budget.processor_ns), {0}};
    uint64_t margin_ns[COSTS];

    for (enum cost cost = 0; cost < COSTS; cost++) {
        margin_ns[cost] = meter_take_margin(cost);
        latest.cost_ns[cost] = meter_take(cost);
    }
    account_add(&budget.recent, &latest);
    account_add(&budget.lasting, &latest);
    account_fade(&budget.lasting, LASTING_NS);
    budget.processor_ns = processor_ns;
    update_load(account_own_ns(&latest));
    fade_recent();
    update_balance(&latest);
    excess_review(&latest, margin_ns, measured_share() / LEAST_PART);
}

/* Of the program's own time, for the functions that may be dropped. */
static uint64_t share_for_calls(void)
{
    const uint64_t share = measured_share();
    const uint64_t kept = account_cost_ns(&budget.lasting, COST_FIRST_KEPT) * ACCOUNT_WHOLE /
                          (account_own_ns(&budget.lasting) + DOUBT_NS);
    const uint64_t unseen_ns =
        least(meter_threads() * UNSEEN_NS, account_share_of(MOST_SAVED_NS / 2, share));
    const int64_t debt_ns = (int64_t)unseen_ns - budget.balance_ns;
    const uint64_t repaid = debt_ns > 0 ? (uint64_t)debt_ns * ACCOUNT_WHOLE / REPAYMENT_NS : 0;

    return most(share - least(share, kept + repaid), share / LEAST_PART);
}

/* Four classes to each doubling. */
static unsigned class_of(uint32_t cost_ns)
{
    const unsigned log = 31 - (unsigned)__builtin_clz(cost_ns);

    return log < 2 ? 0 : 4 * (log - 1) + (cost_ns >> (log - 2) & 3);
}

/* 0 unless it may be dropped. */
static uint32_t saving_of(uint32_t id)
{
    const uint32_t cost_ns = __atomic_load_n(&function_tally(id)->cost_ns, __ATOMIC_RELAXED);

    return cost_ns && function_tally(id)->calls >= FEWEST_CALLS &&
                   meter_cost_of_calling(id) == COST_CALLS
               ? cost_ns
               : 0;
}

/* Marks the dearest functions as dropped, and returns what they have lately cost. */
static uint64_t shed(uint64_t allowed_ns)
{
    const uint32_t last = function_last_id();
    uint64_t classes[COST_CLASSES] = {0}, all_ns = 0, shed_ns = 0;
    unsigned lowest = COST_CLASSES - 1;

    for (uint32_t id = 1; id <= last; id++) {
        const uint32_t ns = saving_of(id);

        if (ns)
            classes[class_of(ns)] += ns;
        all_ns += ns;
    }
    if (all_ns <= allowed_ns + budget.patching_ns / 2)
        return 0;

    /* After this loop, what is still to come from the lowest class. */
    uint64_t wanted_ns = all_ns - most(allowed_ns * AIM_PERCENT / 100, all_ns / LEAST_KEPT_PART);

    while (lowest && classes[lowest] < wanted_ns)
        wanted_ns -= classes[lowest--];
    for (uint32_t id = 1; id <= last; id++) {
        const uint32_t ns = saving_of(id);

        if (!ns || class_of(ns) < lowest || (class_of(ns) == lowest && !wanted_ns))
            continue;
        if (class_of(ns) == lowest)
            wanted_ns -= least(wanted_ns, ns);
        function_clear(id, FUNCTION_WANTED);
        *function_role(id) |= ROLE_DROPPED;
        function_tally(id)->cost_ns = 0;
        shed_ns += ns;
    }
    return shed_ns;
}

static void apply_changes(struct meter *meter)
{
    const uint64_t start_ns = meter_time_exactly(meter);

    session_apply_changes();
    budget.patching_ns = most(clock_read(CLOCK_THREAD_CPUTIME_ID) - start_ns, LEAST_PATCHING_NS);
}

static void wait_to_retry(void)
{
    __atomic_store_n(&budget.retry_ticks, clock_ticks() + clock_ns_to_ticks(budget.retry_wait_ns),
                     __ATOMIC_RELAXED);
}

static bool drop(struct meter *meter, uint64_t allowed_ns)
{
    const uint64_t shed_ns = least(shed(allowed_ns), budget.recent.cost_ns[COST_CALLS]);

    if (!shed_ns)
        return false;
    budget.recent.cost_ns[COST_CALLS] -= shed_ns;
    budget.recent.cost_ns[COST_CHANGES] += shed_ns;
    traps_note_gap();
    apply_changes(meter);
    __atomic_add_fetch(&budget.drops, 1, __ATOMIC_RELEASE);
    /* So that each thread closes its open calls of them. */
    process_revise();
    budget.finding_ns += shed_ns + budget.patching_ns;
    if (budget.retry_ticks == UINT64_MAX)
        wait_to_retry();
    return true;
}

/* Most will have to be found and dropped again, and that must be paid for beforehand. */
static void retry(struct meter *meter)
{
    if (budget.balance_ns < (int64_t)(budget.finding_ns + budget.patching_ns)) {
        wait_to_retry();
        return;
    }
    traps_lift();
    for (uint32_t id = 1; id <= function_last_id(); id++) {
        if (*function_role(id) & ROLE_DROPPED && !(*function_state(id) & FUNCTION_UNLOADED)) {
            *function_role(id) &= (uint8_t)~ROLE_DROPPED;
            *function_state(id) |= FUNCTION_WANTED;
            view_note_patching(id);
        }
    }
    apply_changes(meter);
    __atomic_store_n(&budget.retry_ticks, UINT64_MAX, __ATOMIC_RELAXED);
    budget.finding_ns = 0;
    budget.retry_wait_ns = least(2 * budget.retry_wait_ns, LAST_RETRY_NS);
}

/* Patching is worth its cost only once the excess has cost as much. */
static void settle(struct meter *meter, uint64_t ticks)
{
    update_accounts();

    const uint64_t allowed_ns = account_share_of(account_own_ns(&budget.recent), share_for_calls());
    const uint64_t *const cost_ns = &budget.recent.cost_ns[COST_CALLS];
    const bool has_dropped = *cost_ns > allowed_ns + budget.patching_ns && drop(meter, allowed_ns);

    if (!has_dropped && ticks >= budget.retry_ticks)
        retry(meter);
    __atomic_store_n(&budget.due_ns,
                     budget.patching_ns +
                         most(allowed_ns - least(allowed_ns, *cost_ns), allowed_ns / LEAST_PART),
                     __ATOMIC_RELAXED);
}

/* The watchdog, if there is one, looks early, and so spares the program's threads. */
static bool is_due(const struct meter *meter, uint64_t ticks)
{
    const unsigned haste = meter->pays_for_itself ? 2 : 1;

    return meter_owed_ns(COST_CALLS) * haste >= __atomic_load_n(&budget.due_ns, __ATOMIC_RELAXED) ||
           meter_all_owed_ns() * haste >= MOST_UNSETTLED_NS ||
           ticks >= __atomic_load_n(&budget.retry_ticks, __ATOMIC_RELAXED);
}

/* The thread that settles may be preempted, and each of the others would then spend a whole turn
   on the calls that it is about to drop. */
static bool is_overdue(void)
{
    return meter_owed_ns(COST_CALLS) + meter_owed_ns(COST_CHANGES) >=
           __atomic_load_n(&budget.due_ns, __ATOMIC_RELAXED) + MOST_OVERDUE_NS;
}

/* Not on the lock, where each would spin first, and then be woken only by the one before it.
   Returns whether it waited. */
static bool await_settling(struct meter *meter)
{
    uint32_t seen = SETTLING;

    if (!__atomic_compare_exchange_n(&budget.settling, &seen, SETTLING_AWAITED, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
        seen == SETTLED)
        return false;
    /* A wait is not processor time. */
    meter_time_exactly(meter);
    wait_while(&budget.settling, SETTLING_AWAITED, clock_monotonic() + LONGEST_WAIT_NS);
    return true;
}

bool budget_settle(struct meter *meter, uint64_t ticks)
{
    if (!session.options.budget)
        return false;
    meter->job.is_amid_settling = __atomic_load_n(&budget.settling, __ATOMIC_RELAXED) != SETTLED;
    if (!is_due(meter, ticks) && !(meter->job.is_amid_settling && is_overdue()))
        return false;

    if (!__atomic_compare_exchange_n(&budget.settling, &(uint32_t){SETTLED}, SETTLING, false,
                                     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
        return is_overdue() && await_settling(meter);
    meter_time_exactly(meter);
    lock(LOCK_CONTROL);
    if (session.backend && session.options.budget)
        settle(meter, ticks);
    unlock(LOCK_CONTROL);
    if (__atomic_exchange_n(&budget.settling, SETTLED, __ATOMIC_RELEASE) == SETTLING_AWAITED)
        wait_wake_all(&budget.settling);
    return true;
}
