/* Follows a lock from hand to hand through one wait. A lock that is taken with no wait leaves no
   event, and nor does one that is released with no waiter asleep. So a share is sure only if the
   trace shows that the thread held the lock at both of its ends. */
#include "analysis/blame.h"

#include "analysis/lock_history.h"

#include <stdlib.h>

/* For a tid that several of a trace's threads have had. */
#define SEVERAL_THREADS UINT32_MAX

struct judge {
    const struct trace *trace;
    struct lock_history history;
    struct keymap threads_by_tid; /* to an index, plus 1 */
    share_taker *take;
    void *context;
    const struct lock_wait *wait;
    ARRAY(const struct lock_fact *) signs;
};

static const struct trace_thread *thread_of(const struct judge *judge, uint32_t tid)
{
    const uint32_t found = tid ? keymap_get(&judge->threads_by_tid, tid) : 0;

    return found && found != SEVERAL_THREADS ? &judge->trace->threads.items[found - 1] : NULL;
}

/* Hands over `share` as lasting until `time`, and makes it the next one, which is nobody's. */
static void end_share(const struct judge *judge, struct share *share, uint64_t time)
{
    share->period.end = time;
    if (period_length(share->period))
        judge->take(judge->context, judge->wait, share);
    *share = (struct share){.kind = SHARE_RESUMING,
                            .lock_kind = share->lock_kind,
                            .address = share->address,
                            .period = {time, time}};
}

static void set_holder(struct share *share, uint32_t tid, const struct trace_thread *thread,
                       bool is_unsure)
{
    share->kind = SHARE_HELD;
    share->tid = tid;
    share->thread = thread;
    share->is_unsure = is_unsure;
}

static void set_thread(struct share *share, enum share_kind kind, const struct trace_thread *thread)
{
    share->kind = kind;
    share->tid = thread ? thread->id.tid : 0;
    share->thread = thread;
}

/* Whether the holder's events would show it if it released the lock to a sleeping waiter. */
static bool is_watched(const struct share *share)
{
    return share->thread && share->thread->first_ns <= share->period.start;
}

static void follow_release(const struct judge *judge, struct share *share,
                           const struct lock_fact *fact)
{
    const uint32_t tid = fact->thread->id.tid;

    if (share->kind == SHARE_HELD && share->tid == tid)
        share->thread = fact->thread;
    else if (share->kind != SHARE_HELD || is_watched(share))
        set_holder(share, tid, fact->thread, true);
    else
        share->is_unsure = true;
    end_share(judge, share, fact->time);
}

/* A thread is found to hold the lock, so any other has let it go unseen. */
static void follow_new_holder(const struct judge *judge, struct share *share,
                              const struct lock_fact *fact)
{
    const bool is_seen = fact->kind == LOCK_SEEN;
    const uint32_t tid = is_seen ? fact->holder : fact->thread->id.tid;

    if (is_seen && share->kind == SHARE_HELD && share->tid == tid)
        return;
    if (share->kind == SHARE_HELD)
        share->is_unsure = true;
    else if (is_seen)
        share->kind = SHARE_NO_HOLDER;
    else if (share->kind == SHARE_RESUMING)
        set_thread(share, SHARE_PASSING, fact->thread);
    end_share(judge, share, fact->time);
    set_holder(share, tid, is_seen ? thread_of(judge, tid) : fact->thread, false);
}

/* The waiter got the lock, though its last known holder was not seen to release it. */
static void doubt_last_holder(const struct judge *judge, struct share *share)
{
    const bool is_first = share->period.start == judge->wait->period.start;
    /* Readers are let in together, so one that came just before was not in the way. */
    const bool may_be_reader = share->lock_kind == SLED_LOCK_RWLOCK && !is_first;

    share->is_unsure = true;
    if (may_be_reader || !judge->wait->was_asleep)
        *share = (struct share){.kind = is_first ? SHARE_NO_HOLDER : SHARE_RESUMING,
                                .lock_kind = share->lock_kind,
                                .address = share->address,
                                .period = share->period};
}

/* The holder's next fact, if that is its release and no writer is seen before it. */
static const struct lock_fact *find_own_release(const struct share *share, struct lock_facts facts)
{
    for (const struct lock_fact *fact = facts.first; fact != facts.end; fact++)
        if (fact->thread == share->thread || fact->kind == LOCK_SEEN)
            return fact->kind == LOCK_RELEASED ? fact : NULL;
    return NULL;
}

/* Readers hold a rwlock together, so one's release says nothing of when another took it. Brief
   readers must not take the blame from a long one. Returns the last fact that it has dealt with, or
   NULL if the first is to be followed as a mutex's is. */
static const struct lock_fact *follow_readers(const struct judge *judge, struct share *share,
                                              struct lock_facts facts)
{
    /* The holder that a wait records is a writer. */
    const bool may_be_reader =
        share->kind == SHARE_HELD && share->period.start != judge->wait->period.start;
    const struct lock_fact *last = may_be_reader ? find_own_release(share, facts) : NULL;

    if (last) {
        /* The others read beside it, or else it let go unseen and took the lock again. */
        share->is_unsure |= last != facts.first;
        end_share(judge, share, last->time);
        return last;
    }
    if (facts.first->kind != LOCK_RELEASED || facts.first->thread == share->thread)
        return NULL;
    for (last = facts.first; last + 1 != facts.end && last[1].kind == LOCK_RELEASED;)
        last++;
    if (last == facts.first)
        return NULL;
    set_thread(share, SHARE_SHARED, last->thread);
    for (const struct lock_fact *fact = facts.first; fact != last; fact++)
        if (fact->thread == last->thread)
            set_thread(share, SHARE_SHARED, NULL);
    share->is_unsure = true;
    end_share(judge, share, last->time);
    return last;
}

/* From the start of `share` to the end of the wait. */
static void follow_holders(const struct judge *judge, struct share share)
{
    const struct lock_wait *wait = judge->wait;
    const struct lock_facts facts = lock_history_during(
        &judge->history, share.address, (struct period){share.period.start, wait->period.end});

    for (const struct lock_fact *fact = facts.first; fact != facts.end; fact++) {
        if (fact->thread == wait->thread)
            continue;

        const struct lock_fact *last =
            share.lock_kind == SLED_LOCK_RWLOCK
                ? follow_readers(judge, &share, (struct lock_facts){fact, facts.end})
                : NULL;

        if (last)
            fact = last;
        else if (fact->kind == LOCK_RELEASED)
            follow_release(judge, &share, fact);
        else
            follow_new_holder(judge, &share, fact);
    }
    if (share.kind == SHARE_HELD && wait->result == LOCK_WAIT_GRANTED)
        doubt_last_holder(judge, &share);
    else if (share.kind == SHARE_HELD)
        share.is_unsure |= !is_watched(&share);
    else if (wait->result != LOCK_WAIT_GRANTED)
        share.kind = SHARE_NO_HOLDER;
    end_share(judge, &share, wait->period.end);
}

/* The sign that ended the wait, or NULL. One that is for all waiters reaches this one. Of the
   others, each waiter that went on earlier has used one up, and the latest of the rest is taken. */
static const struct lock_fact *find_sign(struct judge *judge, bool *is_unsure)
{
    const struct lock_wait *wait = judge->wait;
    const struct lock_facts facts =
        lock_history_during(&judge->history, wait->lock.address, wait->period);
    size_t used = 0;

    judge->signs.count = 0;
    for (const struct lock_fact *fact = facts.first; fact != facts.end; fact++) {
        if (fact->thread == wait->thread)
            continue;
        if (fact->kind == LOCK_TAKEN && used < judge->signs.count)
            used += judge->signs.items[used]->wakes == 1;
        if (fact->kind != LOCK_RELEASED)
            continue;
        *ARRAY_PUSH(&judge->signs) = fact;
        if (fact->wakes == SLED_WAKE_ALL)
            break;
    }
    if (used == judge->signs.count && (!used || wait->result == LOCK_WAIT_OPEN))
        return NULL;

    const struct lock_fact *sign = judge->signs.items[judge->signs.count - 1];

    *is_unsure = wait->result == LOCK_WAIT_OPEN && sign->wakes != SLED_WAKE_ALL;
    for (size_t i = used < judge->signs.count ? used : 0; i < judge->signs.count; i++)
        *is_unsure |= judge->signs.items[i]->thread != sign->thread;
    return sign;
}

static void follow_waker(struct judge *judge, struct share share)
{
    static const enum share_kind with_no_sign[] = {
        [LOCK_WAIT_GRANTED] = SHARE_NO_WAKER,
        [LOCK_WAIT_TIMED_OUT] = SHARE_TIMED_OUT,
        [LOCK_WAIT_FAILED] = SHARE_FAILED,
        [LOCK_WAIT_OPEN] = SHARE_OPEN,
    };
    const struct lock_wait *wait = judge->wait;
    const bool may_be_woken = wait->result == LOCK_WAIT_GRANTED || wait->result == LOCK_WAIT_OPEN;
    const struct lock_fact *sign = may_be_woken ? find_sign(judge, &share.is_unsure) : NULL;

    share.kind = with_no_sign[wait->result];
    if (sign) {
        set_thread(&share, SHARE_WOKEN, sign->thread);
        end_share(judge, &share, sign->time);
    }
    if (!sign || !wait->lock.mutex) {
        end_share(judge, &share, wait->period.end);
        return;
    }
    share.lock_kind = SLED_LOCK_MUTEX;
    share.address = wait->lock.mutex;
    follow_holders(judge, share);
}

static void judge_wait(struct judge *judge, const struct lock_wait *wait)
{
    struct share share = {.kind = SHARE_NO_HOLDER,
                          .lock_kind = wait->lock.kind,
                          .address = wait->lock.address,
                          .period = wait->period};

    judge->wait = wait;
    if (!lock_kind_is_held(wait->lock.kind)) {
        follow_waker(judge, share);
        return;
    }
    if (wait->lock.holder)
        set_holder(&share, wait->lock.holder, thread_of(judge, wait->lock.holder), false);
    follow_holders(judge, share);
}

void blame_waits(struct traces *traces, const struct trace *trace, struct lock_waits *waits,
                 share_taker *take, void *context)
{
    struct judge judge = {.trace = trace, .take = take, .context = context};

    lock_waits_sort_longest_first(waits);
    while (waits->count &&
           !lock_history_read(&judge.history, traces, trace, waits->items, waits->count))
        waits->count /= 8;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const uint32_t tid = trace->threads.items[i].id.tid;

        keymap_put(&judge.threads_by_tid, tid,
                   keymap_get(&judge.threads_by_tid, tid) ? SEVERAL_THREADS : i + 1);
    }
    for (size_t i = 0; i < waits->count; i++)
        judge_wait(&judge, &waits->items[i]);
    keymap_free(&judge.threads_by_tid);
    free(judge.history.facts.items);
    free(judge.signs.items);
}
