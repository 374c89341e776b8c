/* The budget is a credit that the program earns as it runs, so a short burst drops nothing. A
   function that is called often enough to matter is short, since its calls fit in the time. */
#include "session/budget.h"

#include "os/clock.h"
#include "os/fork_page.h"
#include "os/message.h"
#include "os/lock.h"
#include "session/session.h"
#include "program/function_name.h"
#include "session/traps.h"
#include "session/view.h"

enum {
    MILLION = 1000000,
    FIRST_CREDIT_NS = 1000000,
    CREDIT_SPAN_NS = 100000000, /* credit is saved up for at most this long */
    /* The rest of the budget is left for what is not measured: unpatched sleds, cache misses, and
       the reviews themselves. */
    MEASURED_PERCENT = 50,
    /* Drop a little more than is needed, so as not to patch again at the next review. */
    AIM_PERCENT = 80,
    /* Far over budget, the program's own time is a small difference of large ones: go by steps. */
    LEAST_KEPT_SHARE = 16,
    FEWEST_CALLS = 4,
    COUNT_CLASSES = 64,
    LONGEST_EXCESS_NS = 100000000,
    ADVICE_PERCENT = 40,
    ADVICE_LEAST_NS = 200000000,
    ADVICE_NAMES = 3,
    TICK_PARTS = 1024,
    TIMED_TICKS = 256,
    MOST_READINGS = 1 << 14,
};

#define FIRST_RETRY_NS 2000000000ULL
#define LAST_RETRY_NS 64000000000ULL

/* What a reading of the clock takes, in parts of a tick. */
static uint64_t reading_parts;

/* Under LOCK_CONTROL, but for the first five. */
static struct {
    int64_t credit_ns;
    uint64_t cost_ns;
    uint64_t excess_ns; /* the cost of the latest reviews, while each was far over the budget */
    bool excess_reported;
    bool has_tallied;
    uint64_t start_processor_ns;
    uint64_t retry_ticks; /* UINT64_MAX while nothing is dropped */
    uint64_t retry_wait_ns;
    uint32_t drops;
} budget = {.retry_ticks = UINT64_MAX};

/* A counter may tick more slowly than it can be read, so this reads until it has moved enough. */
static uint64_t time_readings(void)
{
    const uint64_t start = clock_ticks();
    uint64_t readings = 0, ticks = 0;

    for (; ticks < TIMED_TICKS && readings < MOST_READINGS; readings += 16) {
        for (int i = 0; i < 15; i++)
            clock_ticks();
        ticks = clock_ticks() - start;
    }
    return ticks * TICK_PARTS / readings;
}

uint64_t budget_ticks_of(uint64_t events)
{
    return events * 2 * reading_parts / TICK_PARTS;
}

void budget_start(void)
{
    uint64_t least = UINT64_MAX;

    for (int round = 0; round < 4; round++) {
        const uint64_t parts = time_readings();

        least = parts < least ? parts : least;
    }
    reading_parts = least;
    traps_lift();
    for (uint32_t id = 1; budget.has_tallied && id <= function_last_id(); id++)
        *function_tally(id) = 0;
    budget.has_tallied = false;
    budget.credit_ns = FIRST_CREDIT_NS;
    budget.cost_ns = budget.excess_ns = 0;
    budget.excess_reported = false;
    budget.start_processor_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    budget.retry_wait_ns = FIRST_RETRY_NS;
    if (process.generation)
        budget.retry_ticks = UINT64_MAX;
}

/* Four classes to each doubling. */
static unsigned class_of(uint32_t count)
{
    const unsigned log = 31 - (unsigned)__builtin_clz(count);
    const unsigned class = log < 2 ? 0 : 4 * (log - 1) + (count >> (log - 2) & 3);

    return class < COUNT_CLASSES ? class : COUNT_CLASSES - 1;
}

/* A library's function is never dropped, since its next call may be the long wait. */
static bool is_exempt(uint32_t id)
{
    return function_kind(id) == FUNCTION_NAMED || (session.options.keep && *function_keep_mark(id));
}

static bool may_drop(uint32_t id)
{
    return !*function_role(id) && !is_exempt(id) && *function_tally(id) >= FEWEST_CALLS &&
           (*function_state(id) & (FUNCTION_ENTRY_WANTED | FUNCTION_UNLOADED)) ==
               FUNCTION_ENTRY_WANTED;
}

/* Drops the most frequent functions, until about `kept` of the calls are left. */
static bool shed(const uint32_t *entries, size_t count, size_t kept)
{
    size_t calls[COUNT_CLASSES] = {0}, left = count, exempt = 0;
    unsigned lowest = COUNT_CLASSES;
    bool dropped = false;

    for (size_t i = 0; i < count; i++)
        *function_tally(entries[i]) = 0;
    for (size_t i = 0; i < count; i++)
        ++*function_tally(entries[i]);
    for (size_t i = 0; i < count; i++) {
        if (may_drop(entries[i]))
            calls[class_of(*function_tally(entries[i]))]++;
        exempt += is_exempt(entries[i]);
        /* Calls from before an earlier drop will not come again, and the rest must not pay for
           those that are watched. */
        left -= !(*function_state(entries[i]) & FUNCTION_ENTRY_WANTED) ||
                *function_role(entries[i]) || is_exempt(entries[i]);
    }
    /* The rest pay for the exempt, but only with half of their calls. */
    kept -= exempt < kept / 2 ? exempt : kept / 2;
    while (lowest && left > kept)
        left -= calls[--lowest];
    for (size_t i = 0; i < count; i++) {
        if (may_drop(entries[i]) && class_of(*function_tally(entries[i])) >= lowest) {
            function_clear(entries[i], FUNCTION_WANTED);
            *function_role(entries[i]) |= ROLE_DROPPED;
            dropped = true;
        }
    }
    return dropped;
}

static void enforce(const uint32_t *entries, size_t count, uint64_t cost_ns, uint64_t allowed_ns)
{
    const size_t aim = count * allowed_ns * AIM_PERCENT / 100 / cost_ns;

    lock(LOCK_CONTROL);
    if (session.backend &&
        shed(entries, count, aim > count / LEAST_KEPT_SHARE ? aim : count / LEAST_KEPT_SHARE)) {
        traps_note_gap();
        session_apply_changes();
        __atomic_add_fetch(&budget.drops, 1, __ATOMIC_RELEASE);
        /* So that each thread closes its open calls of them. */
        process_revise();
        if (budget.retry_ticks == UINT64_MAX)
            budget.retry_ticks = clock_ticks() + clock_ns_to_ticks(budget.retry_wait_ns);
    }
    unlock(LOCK_CONTROL);
}

/* Watched functions and annotations cannot be dropped, and dropping all else for their sake would
   leave a snapshot nothing to show. So if they keep the cost far over the budget, say so. */
static void note_excess(uint64_t cost_ns, uint64_t own_ns)
{
    if (cost_ns / 2 <= own_ns * session.options.budget / MILLION)
        __atomic_store_n(&budget.excess_ns, 0, __ATOMIC_RELAXED);
    else if (__atomic_add_fetch(&budget.excess_ns, cost_ns, __ATOMIC_RELAXED) > LONGEST_EXCESS_NS &&
             !__atomic_exchange_n(&budget.excess_reported, true, __ATOMIC_RELAXED))
        message("the budget cannot be met: it does not drop annotations, library calls, nor "
                "functions named in keep, slow, args or under; use those only for what is called "
                "less often");
}

static uint64_t credit_for(uint64_t own_ns)
{
    return own_ns * session.options.budget / MILLION * MEASURED_PERCENT / 100;
}

void budget_review(struct meter *meter, const uint32_t *entries, size_t count)
{
    const uint64_t cost_ns = clock_ticks_to_ns(meter->cost_ticks) + 1;

    const uint64_t probed_ns = clock_ticks_to_ns(meter->probed_ticks);

    meter->cost_ticks = meter->probed_ticks = 0;
    __atomic_store_n(&budget.has_tallied, true, __ATOMIC_RELAXED);
    if (!session.options.budget) {
        __atomic_add_fetch(&budget.cost_ns, cost_ns + probed_ns, __ATOMIC_RELAXED);
        for (size_t i = 0; i < count; i++)
            __atomic_add_fetch(function_tally(entries[i]), 1, __ATOMIC_RELAXED);
        return;
    }

    const uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    const uint64_t spent = now > meter->processor_ns ? now - meter->processor_ns : now;
    const uint64_t own = spent > cost_ns ? spent - cost_ns : 0;
    const uint64_t allowed_ns = credit_for(own < CREDIT_SPAN_NS ? own : CREDIT_SPAN_NS);
    const int64_t most = (int64_t)credit_for(CREDIT_SPAN_NS);
    const int64_t credit = __atomic_add_fetch(
        &budget.credit_ns, (int64_t)allowed_ns - (int64_t)cost_ns, __ATOMIC_RELAXED);

    meter->processor_ns = now;
    note_excess(cost_ns + probed_ns, own > probed_ns ? own - probed_ns : 0);
    if (credit > most || credit < 0)
        __atomic_store_n(&budget.credit_ns, credit < 0 ? 0 : most, __ATOMIC_RELAXED);
    if (credit < 0 && cost_ns > allowed_ns) {
        enforce(entries, count, cost_ns, allowed_ns);
        meter->processor_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    }
}

uint32_t budget_drops(void)
{
    return __atomic_load_n(&budget.drops, __ATOMIC_ACQUIRE);
}

bool budget_retry(uint64_t ticks)
{
    if (ticks < __atomic_load_n(&budget.retry_ticks, __ATOMIC_RELAXED))
        return false;
    lock(LOCK_CONTROL);
    if (session.backend && ticks >= budget.retry_ticks) {
        traps_lift();
        for (uint32_t id = 1; id <= function_last_id(); id++) {
            if (*function_role(id) & ROLE_DROPPED && !(*function_state(id) & FUNCTION_UNLOADED)) {
                *function_role(id) &= (uint8_t)~ROLE_DROPPED;
                *function_state(id) |= FUNCTION_WANTED;
                view_note_patching(id);
            }
        }
        session_apply_changes();
        budget.retry_ticks = UINT64_MAX;
        if (budget.retry_wait_ns < LAST_RETRY_NS)
            budget.retry_wait_ns *= 2;
    }
    unlock(LOCK_CONTROL);
    return true;
}

static uint32_t take_most_frequent(uint64_t *total)
{
    uint32_t most = 0, best = 0;

    *total = 0;
    for (uint32_t id = 1; id <= function_last_id(); id++) {
        *total += *function_tally(id);
        if (*function_tally(id) > most)
            most = *function_tally(best = id);
    }
    return best;
}

void budget_print_advice(void)
{
    const uint64_t spent = clock_read(CLOCK_PROCESS_CPUTIME_ID) - budget.start_processor_ns;
    char names[600];
    struct text text = text_in(names, sizeof names);
    uint64_t all = 0, rest = 0, named = 0;

    if (budget.cost_ns < ADVICE_LEAST_NS || budget.cost_ns / ADVICE_PERCENT < spent / 100)
        return;
    for (uint32_t count = 0, id; count < ADVICE_NAMES && (id = take_most_frequent(&rest));
         count++) {
        const struct name *name = function_name(id);

        all = count ? all : rest;
        if (count && *function_tally(id) < all / 20)
            break;
        text_format(&text, "%s%.*s", count ? ", " : "",
                    name ? (int)(name->length < 150 ? name->length : 150) : 0,
                    name ? name->text : "");
        named += *function_tally(id);
        *function_tally(id) = 0;
    }
    budget.cost_ns = 0;
    if (all)
        message("tracing took much of this run's time, and %lu%% of the calls were to %s; leave "
                "those out with skip=, or set budget=5%%",
                named * 100 / all, names);
}
