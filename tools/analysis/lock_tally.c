/* Sums the waits in one replay, and then finds their holders, a trace at a time. */
#include "analysis/lock_tally.h"

#include "analysis/blame.h"

#include <stdlib.h>
#include <sys/param.h>

enum role {
    ROLE_WAITER,
    ROLE_CALLER,
    ROLE_HOLDER,
    ROLE_FIRST_HOLDER, /* as a wait began; for a lock whose waits are too many to follow */
    ROLES,
};

/* The time that a thread or a function has in one role at one lock. */
struct account {
    uint32_t row, id;
    enum role role;
    const struct trace_thread *thread;
    uint64_t time;
};

struct tallier {
    struct call_sink sink;
    struct lock_tally *tally;
    struct keymap rows_by_digest; /* these two are to an index, plus 1 */
    struct keymap accounts_by_owner[ROLES];
    ARRAY(struct account) accounts;
    struct lock_waits waits; /* of all the traces; the tag is a row */
    uint64_t *followed;      /* for each row */
};

static uint32_t find_row(struct tallier *tallier, const struct trace *trace, struct lock_use lock)
{
    struct lock_tally *tally = tallier->tally;
    const uint64_t words[] = {trace->header.pid, lock.kind, lock.address};
    uint64_t key = keymap_digest(0, words, sizeof words);

    for (uint32_t found; (found = keymap_get(&tallier->rows_by_digest, key)); key++) {
        const struct lock_row *row = &tally->rows.items[found - 1];

        /* A process that calls exec keeps its pid, but begins another recording. */
        if (row->trace->header.pid == trace->header.pid &&
            row->trace->header.start_ticks == trace->header.start_ticks && row->kind == lock.kind &&
            row->address == lock.address)
            return found - 1;
    }
    *ARRAY_PUSH(&tally->rows) =
        (struct lock_row){.trace = trace, .kind = lock.kind, .address = lock.address};
    keymap_put(&tallier->rows_by_digest, key, (uint32_t)tally->rows.count);
    return (uint32_t)tally->rows.count - 1;
}

static void credit(struct tallier *tallier, struct account more)
{
    struct keymap *by_owner = &tallier->accounts_by_owner[more.role];
    const uint32_t found = keymap_get(by_owner, keymap_pair(more.row, more.id));

    if (found) {
        tallier->accounts.items[found - 1].time += more.time;
        return;
    }
    *ARRAY_PUSH(&tallier->accounts) = more;
    keymap_put(by_owner, keymap_pair(more.row, more.id), (uint32_t)tallier->accounts.count);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    (void)sink;
    (void)track;
    call->tag = caller ? caller->function : FUNCTION_UNKNOWN;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct tallier *tallier = (struct tallier *)sink;
    struct lock_wait wait;

    if (!call->has_waits || !lock_wait_of(&wait, track, call))
        return;
    wait.tag = find_row(tallier, track->trace, wait.lock);

    struct lock_row *row = &tallier->tally->rows.items[wait.tag];
    const uint64_t time = call->total;

    row->waits++;
    row->total += time;
    row->most = MAX(row->most, time);
    row->has_open_wait |= wait.result == LOCK_WAIT_OPEN;
    credit(tallier,
           (struct account){wait.tag, wait.thread->id.tid, ROLE_WAITER, wait.thread, time});
    credit(tallier, (struct account){wait.tag, call->tag, ROLE_CALLER, NULL, time});
    if (wait.lock.holder)
        credit(tallier,
               (struct account){wait.tag, wait.lock.holder, ROLE_FIRST_HOLDER, NULL, time});
    lock_waits_add(&tallier->waits, &wait);
}

static void take_share(void *context, const struct lock_wait *wait, const struct share *share)
{
    struct tallier *tallier = context;
    const uint64_t time = period_length(share->period);

    tallier->followed[wait->tag] += time;
    if (share_blames_thread(share) && share->address == wait->lock.address)
        credit(tallier, (struct account){wait->tag, share->tid, ROLE_HOLDER, share->thread, time});
}

static void find_holders(struct tallier *tallier, struct traces *traces, const struct trace *trace)
{
    struct lock_waits own = {0};

    for (size_t i = 0; i < tallier->waits.count; i++)
        if (tallier->waits.items[i].trace == trace)
            *ARRAY_PUSH(&own) = tallier->waits.items[i];
    if (own.count)
        blame_waits(traces, trace, &own, take_share, tallier);
    free(own.items);
}

/* NULL unless just one has that tid. */
static const struct trace_thread *thread_with_tid(const struct trace *trace, uint32_t tid)
{
    const struct trace_thread *found = NULL;
    size_t count = 0;

    for (size_t i = 0; i < trace->threads.count; i++) {
        if (trace->threads.items[i].id.tid == tid) {
            found = &trace->threads.items[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static void choose_main_parties(const struct tallier *tallier)
{
    struct lock_party *callers = xalloc_zeroed(tallier->tally->rows.count, sizeof *callers);

    for (size_t i = 0; i < tallier->accounts.count; i++) {
        const struct account *account = &tallier->accounts.items[i];
        struct lock_row *row = &tallier->tally->rows.items[account->row];
        const bool is_followed = tallier->followed[account->row] >= row->total / 2;
        struct lock_party *party = account->role == ROLE_WAITER   ? &row->waiter
                                   : account->role == ROLE_CALLER ? &callers[account->row]
                                                                  : &row->holder;

        if (account->role == (is_followed ? ROLE_FIRST_HOLDER : ROLE_HOLDER) ||
            account->time <= party->time)
            continue;
        *party = (struct lock_party){account->id, account->thread, account->time};
        if (account->role == ROLE_FIRST_HOLDER)
            party->thread = thread_with_tid(row->trace, account->id);
        if (account->role == ROLE_CALLER)
            row->caller = account->id;
    }
    free(callers);
}

void lock_tally_build(struct lock_tally *tally, struct traces *traces)
{
    struct tallier tallier = {.sink = {.enter = enter, .leave = leave, .needs_library_calls = true},
                              .tally = tally};

    *tally = (struct lock_tally){0};
    traces_replay(traces, &tallier.sink);
    tallier.followed = xalloc_zeroed(tally->rows.count, sizeof *tallier.followed);
    for (size_t i = 0; i < traces->count; i++)
        find_holders(&tallier, traces, &traces->all[i]);
    choose_main_parties(&tallier);
    for (size_t i = 0; i < ROLES; i++)
        keymap_free(&tallier.accounts_by_owner[i]);
    keymap_free(&tallier.rows_by_digest);
    free(tallier.accounts.items);
    free(tallier.waits.items);
    free(tallier.followed);
}
