/* Reads a wait from its call, and keeps a bounded number of them. */
#include "analysis/lock_waits.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_WAITS ((size_t)1 << 18)

static enum lock_wait_result result_of(enum call_ending ending, int error)
{
    if (ending > CALL_UNWOUND)
        return LOCK_WAIT_OPEN;
    if (error == ETIMEDOUT)
        return LOCK_WAIT_TIMED_OUT;
    /* A robust mutex whose holder died is taken all the same. */
    return ending == CALL_UNWOUND || (error && error != EOWNERDEAD) ? LOCK_WAIT_FAILED
                                                                    : LOCK_WAIT_GRANTED;
}

bool lock_wait_of(struct lock_wait *wait, const struct track *track, const struct call *call)
{
    const struct libcall *libcall = call_libcall(call);

    if (!libcall || !libcall->lock.kind)
        return false;
    *wait = (struct lock_wait){
        .lock = libcall->lock,
        .period = {MIN(MAX(call->start, libcall->lock.time), call->end), call->end},
        .trace = track->trace,
        .thread = track->thread,
        .fiber = track->fiber,
        .result = result_of(call->ending, libcall->error),
        .was_asleep = call_off(call).waiting + call_off(call).unknown >= call->total / 2,
    };
    return true;
}

static int longest_first(const void *left, const void *right)
{
    const struct lock_wait *a = left, *b = right;
    const uint64_t first = period_length(a->period), second = period_length(b->period);

    if (first != second)
        return first > second ? -1 : 1;
    return (a->period.start > b->period.start) - (a->period.start < b->period.start);
}

void lock_waits_sort_longest_first(struct lock_waits *waits)
{
    if (waits->count)
        qsort(waits->items, waits->count, sizeof *waits->items, longest_first);
}

void lock_waits_add(struct lock_waits *waits, const struct lock_wait *wait)
{
    if (waits->count == MOST_WAITS) {
        lock_waits_sort_longest_first(waits);
        waits->count /= 2;
        waits->least = period_length(waits->items[waits->count].period) + 1;
    }
    if (period_length(wait->period) >= waits->least)
        *ARRAY_PUSH(waits) = *wait;
}
