/* Jobs are timed. Events are too quick for that, so they are counted, and priced by the quickest
   run of them that the program has made. */
#include "session/meter.h"

#include "os/clock.h"
#include "os/extremes.h"
#include "os/signals.h"
#include "session/state.h"

enum {
    TICK_PARTS = 1024,
    TIMED_TICKS = 256,
    MOST_READINGS = 1 << 14,
    /* A run that is slower than this was slowed by the program's own work. */
    DEAREST_EVENT_PERCENT = 200, /* of a reading of the clock */
    /* Few events come in runs once the most frequent are gone, and the others find little cached.
     */
    COLD_PERCENT = 250,
    /* Beyond an entry and an exit, in events. */
    PROBE_EVENTS = 1,
    WRAPPER_EVENTS = 2,
    /* With all cached: an event, part of which overlaps the program's work, and one of those
     * beyond. */
    WARM_EVENT_PERCENT = 80, /* of a reading of the clock */
    WARM_EXTRA_PERCENT = 20,
    FEW_PART = 32,
    /* A job that takes longer has probably been preempted. */
    LONGEST_JOB_NS = 500000,
    /* Of a longer job, the function whose sled began it was hardly the cause. */
    LONGEST_OWN_JOB_NS = 5000,
    /* More than this is no calls' doing, since a buffer of them would have filled. */
    MOST_SHARED_NS = 2000000,
};

/* In parts of a tick. */
static uint64_t reading_parts, event_parts;
static uint64_t masking_ticks; /* a job's two system calls */

static uint64_t owed_ns[COSTS], margin_ns[COSTS], all_owed_ns;
static uint64_t left_by_ended_ns; /* what threads did after their last reviews */

static int64_t living_threads;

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

static uint64_t time_masking(void)
{
    const uint64_t start = clock_ticks();

    signals_restore(signals_block());
    return clock_ticks() - start;
}

void meter_start(void)
{
    reading_parts = masking_ticks = UINT64_MAX;
    for (int round = 0; round < 4; round++) {
        reading_parts = least(reading_parts, time_readings());
        masking_ticks = least(masking_ticks, session.options.budget ? time_masking() : 0);
    }
    event_parts = reading_parts * DEAREST_EVENT_PERCENT / 100;
    for (enum cost cost = 0; cost < COSTS; cost++)
        owed_ns[cost] = margin_ns[cost] = 0;
    all_owed_ns = left_by_ended_ns = 0;
    living_threads = 0;
}

uint64_t meter_least_ticks_of(uint64_t events)
{
    return events * __atomic_load_n(&event_parts, __ATOMIC_RELAXED) / TICK_PARTS;
}

uint64_t meter_ticks_of(uint64_t events)
{
    return meter_least_ticks_of(events * COLD_PERCENT) / 100;
}

void meter_note_run(uint64_t events, uint64_t ticks)
{
    const uint64_t parts = ticks * TICK_PARTS / events;

    if (parts < __atomic_load_n(&event_parts, __ATOMIC_RELAXED))
        __atomic_store_n(&event_parts, parts > reading_parts ? parts : reading_parts,
                         __ATOMIC_RELAXED);
}

void meter_charge(enum cost cost, uint64_t ns)
{
    if (!ns)
        return;
    __atomic_add_fetch(&all_owed_ns, ns, __ATOMIC_RELAXED);
    __atomic_add_fetch(&owed_ns[cost], ns, __ATOMIC_RELAXED);
}

/* Of so many events, and so many beyond those that do not read the clock. */
static void note_margin(enum cost cost, uint64_t events, uint64_t extra)
{
    const uint64_t ticks = meter_ticks_of(events + extra);
    const uint64_t warm_ticks = (events * WARM_EVENT_PERCENT + extra * WARM_EXTRA_PERCENT) *
                                reading_parts / 100 / TICK_PARTS;

    if (ticks > warm_ticks)
        __atomic_add_fetch(&margin_ns[cost], clock_ticks_to_ns(ticks - warm_ticks),
                           __ATOMIC_RELAXED);
}

void meter_charge_events(enum cost cost, uint64_t events)
{
    meter_charge(cost, clock_ticks_to_ns(meter_ticks_of(events)));
    note_margin(cost, events, 0);
}

uint64_t meter_take_margin(enum cost cost)
{
    return __atomic_exchange_n(&margin_ns[cost], 0, __ATOMIC_RELAXED);
}

uint64_t meter_owed_ns(enum cost cost)
{
    return __atomic_load_n(&owed_ns[cost], __ATOMIC_RELAXED);
}

uint64_t meter_all_owed_ns(void)
{
    return __atomic_load_n(&all_owed_ns, __ATOMIC_RELAXED);
}

uint64_t meter_take(enum cost cost)
{
    const uint64_t ns = __atomic_exchange_n(&owed_ns[cost], 0, __ATOMIC_RELAXED);

    __atomic_sub_fetch(&all_owed_ns, ns, __ATOMIC_RELAXED);
    return ns;
}

/* A library's function is never dropped, since its next call may be the long wait. */
enum cost meter_cost_of_calling(uint32_t id)
{
    const uint8_t role = *function_role(id);

    if (function_kind(id) == FUNCTION_NAMED)
        return COST_LIBRARY;
    if ((*function_state(id) & (FUNCTION_ENTRY_WANTED | FUNCTION_UNLOADED)) !=
            FUNCTION_ENTRY_WANTED ||
        role & ROLE_DROPPED)
        return COST_CHANGES;
    if (role >> ROLE_SLOW_SHIFT || (role && session_watches(id)))
        return COST_WATCHED;
    if (role && !function_is_only_coroutine(id))
        return role & ROLE_ARGUMENT ? COST_ARGS : COST_UNDER;
    return session.options.keep && *function_keep_mark(id) ? COST_KEEP : COST_CALLS;
}

/* Two threads may lose one another's additions. A lock would cost more than the call did. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static void add_to(uint32_t *sum, uint64_t amount)
{
    __atomic_store_n(sum,
                     (uint32_t)least(__atomic_load_n(sum, __ATOMIC_RELAXED) + amount, UINT32_MAX),
                     __ATOMIC_RELAXED);
}

void meter_charge_calls(struct meter *meter, const uint32_t *entries, size_t count, unsigned weight)
{
    const uint64_t left_ns =
        meter->has_ended ? __atomic_exchange_n(&left_by_ended_ns, 0, __ATOMIC_RELAXED) : 0;
    const uint64_t events = meter->events;
    const uint64_t all_ns =
        clock_ticks_to_ns(meter->cost_ticks + meter_ticks_of(events)) + meter->shared_ns + left_ns;
    const uint64_t event_ns = clock_ticks_to_ns(meter_ticks_of(TICK_PARTS)) / TICK_PARTS;
    const uint64_t each_ns = count ? (all_ns + count / 2) / count : 0;
    const uint64_t thread_ns = left_ns + (meter->is_reviewed ? 0 : meter->shared_ns);
    uint64_t calls[COSTS] = {0};

    meter->cost_ticks = meter->events = meter->shared_ns = 0;
    meter->job.is_shared = meter->is_reviewed = true;
    for (size_t i = 0; i < count; i++) {
        const enum cost cost = meter_cost_of_calling(entries[i]);

        calls[cost]++;
        if (cost == COST_CALLS) {
            add_to(&function_tally(entries[i])->calls, 1);
            add_to(&function_tally(entries[i])->cost_ns, each_ns);
        }
    }
    for (enum cost cost = 0; cost < COSTS; cost++) {
        const uint64_t extra = cost == COST_LIBRARY                        ? WRAPPER_EVENTS
                               : cost == COST_WATCHED || cost == COST_ARGS ? PROBE_EVENTS
                                                                           : 0;

        if (!calls[cost])
            continue;

        const uint64_t ns = calls[cost] * (each_ns + extra * event_ns * weight);
        /* Dropping all of a thread's functions would have spared it its start and its end. */
        const uint64_t for_thread_ns =
            cost < COST_FIRST_KEPT ? 0 : least(ns, thread_ns * calls[cost] / count);

        meter_charge(COST_THREADS, for_thread_ns);
        meter_charge(cost, ns - for_thread_ns);
        note_margin(cost, events * calls[cost] / count, calls[cost] * extra * weight);
    }
    meter->needs_few = calls[COST_CALLS] < count / FEW_PART;
    if (!count) {
        meter_charge(COST_OTHER, all_ns);
        note_margin(COST_OTHER, events, 0);
    }
}

uint64_t meter_time_exactly(struct meter *meter)
{
    const uint64_t ticks = clock_ticks(), ns = clock_read(CLOCK_THREAD_CPUTIME_ID);

    if (!meter->job.exact_ticks) {
        meter->job.exact_ticks = ticks;
        meter->job.exact_ns = ns;
    }
    return ns;
}

static void share(struct meter *meter, uint64_t ns)
{
    if (meter->has_ended)
        __atomic_add_fetch(&left_by_ended_ns, ns, __ATOMIC_RELAXED);
    else
        meter->shared_ns += ns;
    if (meter->shared_ns > MOST_SHARED_NS) {
        meter_charge(COST_OTHER, meter->shared_ns);
        meter->shared_ns = 0;
    }
}

/* A dropped function still has its landings, which mend the calls of the others. */
static void charge_sled(struct meter *meter, uint32_t id, uint64_t ns)
{
    const enum cost cost = meter_cost_of_calling(id);
    const uint64_t own_ns = cost == COST_CALLS     ? least(ns, LONGEST_OWN_JOB_NS)
                            : cost == COST_CHANGES ? 0
                                                   : ns;

    if (cost == COST_CALLS)
        add_to(&function_tally(id)->cost_ns, own_ns);
    meter_charge(cost, own_ns);
    share(meter, ns - own_ns);
}

/* A thread of an earlier session may have left the count below 0. */
uint64_t meter_threads(void)
{
    const int64_t count = __atomic_load_n(&living_threads, __ATOMIC_RELAXED);

    return count > 0 ? (uint64_t)count : 0;
}

static void count_thread(struct meter *meter)
{
    if (meter->is_counted != meter->has_ended)
        return;
    meter->is_counted = !meter->has_ended;
    __atomic_add_fetch(&living_threads, meter->is_counted ? 1 : -1, __ATOMIC_RELAXED);
}

void meter_end_job(struct meter *meter, uint64_t start_ticks)
{
    const struct meter_job job = meter->job;
    const uint64_t ticks = (job.exact_ticks ? job.exact_ticks : clock_ticks()) - start_ticks;
    const uint64_t ns =
        clock_ticks_to_ns(least(ticks, clock_ns_to_ticks(LONGEST_JOB_NS)) + masking_ticks);

    meter->job = (struct meter_job){0};
    if (meter->pays_for_itself)
        return;
    count_thread(meter);
    if (job.exact_ticks)
        meter_charge(COST_CHANGES, ns + clock_read(CLOCK_THREAD_CPUTIME_ID) - job.exact_ns);
    else if (job.is_shared || meter->has_ended)
        share(meter, ns);
    else if (job.is_sample)
        meter_charge(COST_SAMPLES, ns);
    else if (job.function && job.is_amid_settling &&
             meter_cost_of_calling(job.function) == COST_CHANGES)
        meter_charge(COST_CHANGES, ns);
    else if (job.function)
        charge_sled(meter, job.function, ns);
    else
        meter_charge(COST_OTHER, ns);
}
