/* Threads are replayed one after another, so their facts are gathered and then put in order. */
#include "analysis/lock_history.h"

#include "replay/one_trace.h"

#include <stdlib.h>

#define MOST_FACTS ((size_t)1 << 21)

struct gatherer {
    struct call_sink sink;
    struct lock_history *history;
    struct period_index wanted; /* by address */
    bool is_full;
};

static void add_fact(struct gatherer *gatherer, struct lock_fact fact)
{
    if (gatherer->is_full ||
        !period_group_holds(period_index_group(&gatherer->wanted, fact.address), fact.time))
        return;
    gatherer->is_full = gatherer->history->facts.count == MOST_FACTS;
    if (!gatherer->is_full)
        *ARRAY_PUSH(&gatherer->history->facts) = fact;
}

static void note(struct call_sink *sink, struct track *track, const struct call *call,
                 const struct call_note *event)
{
    struct lock_fact fact = {event->lock.address, event->time, track->thread, LOCK_RELEASED, {1}};

    (void)call;
    if (event->type == SLED_EXTENDED_WAKE) {
        if (event->lock.woken)
            fact.wakes = event->lock.woken;
        add_fact((struct gatherer *)sink, fact);
    } else if (event->type == SLED_EXTENDED_LOCK_WAIT && event->lock.holder) {
        fact.kind = LOCK_SEEN;
        fact.holder = event->lock.holder;
        add_fact((struct gatherer *)sink, fact);
    }
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct lock_wait wait;

    if (!call->has_waits || !lock_wait_of(&wait, track, call))
        return;

    struct lock_fact fact = {wait.lock.address, call->end, track->thread, LOCK_TAKEN, {0}};

    if (wait.result == LOCK_WAIT_GRANTED)
        add_fact((struct gatherer *)sink, fact);
    /* However a condition's wait ends, it has taken its mutex back. */
    fact.address = wait.lock.mutex;
    if (wait.lock.mutex && wait.result <= LOCK_WAIT_TIMED_OUT)
        add_fact((struct gatherer *)sink, fact);
}

static int in_order(const void *left, const void *right)
{
    const struct lock_fact *a = left, *b = right;

    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

bool lock_history_read(struct lock_history *history, struct traces *traces,
                       const struct trace *trace, const struct lock_wait *waits, size_t count)
{
    struct gatherer gatherer = {.sink = {.leave = leave, .note = note}, .history = history};

    *history = (struct lock_history){0};
    for (size_t i = 0; i < count; i++) {
        period_index_add(&gatherer.wanted, waits[i].lock.address, waits[i].period, NULL);
        if (waits[i].lock.mutex)
            period_index_add(&gatherer.wanted, waits[i].lock.mutex, waits[i].period, NULL);
    }
    period_index_finish(&gatherer.wanted);
    one_trace_replay(traces, trace, &gatherer.sink);
    period_index_free(&gatherer.wanted);
    if (gatherer.is_full) {
        free(history->facts.items);
        *history = (struct lock_history){0};
    }
    if (history->facts.count)
        qsort(history->facts.items, history->facts.count, sizeof *history->facts.items, in_order);
    return !gatherer.is_full;
}

/* The first fact of that lock from `time` on, or else the next lock's. */
static const struct lock_fact *first_from(const struct lock_history *history, uint64_t address,
                                          uint64_t time)
{
    size_t low = 0, high = history->facts.count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct lock_fact *fact = &history->facts.items[middle];

        if (fact->address < address || (fact->address == address && fact->time < time))
            low = middle + 1;
        else
            high = middle;
    }
    return &history->facts.items[low];
}

struct lock_facts lock_history_during(const struct lock_history *history, uint64_t address,
                                      struct period period)
{
    if (!history->facts.count)
        return (struct lock_facts){NULL, NULL};
    return (struct lock_facts){first_from(history, address, period.start),
                               first_from(history, address, period.end + 1)};
}
