/* Knows a call again by its thread and its time. */
#include "analysis/call_copies.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How far two snapshots of one process may disagree on a time. */
#define SKEW_NS 2000

/* Each snapshot has its own small error in time, so a call is known again by its middle. A call
   that was cut off may be too brief even for that. */
static bool lies_within(struct call_copy copy, uint64_t start, uint64_t end)
{
    const uint64_t middle = copy.call->start + (copy.call->end - copy.call->start) / 2;
    const uint64_t slack = copy.is_whole ? 0 : SKEW_NS;

    return start <= middle + slack && middle <= end + slack;
}

bool seen_calls_add(struct seen_calls *seen, struct call_copy copy)
{
    if (!trace_is_flight(copy.trace))
        return true;

    const uint64_t key = keymap_pair(copy.trace->header.pid, copy.thread->id.tid);
    uint32_t latest = keymap_get(&seen->latest, key);

    for (uint32_t at = latest; at; at = seen->stretches.items[at - 1].previous) {
        const struct seen_stretch *other = &seen->stretches.items[at - 1];

        if (other->trace != copy.trace && lies_within(copy, other->start, other->end))
            return false;
    }
    if (!copy.is_whole)
        return true;
    if (!latest || seen->stretches.items[latest - 1].trace != copy.trace) {
        *ARRAY_PUSH(&seen->stretches) = (struct seen_stretch){copy.trace, UINT64_MAX, 0, latest};
        latest = (uint32_t)seen->stretches.count;
        keymap_put(&seen->latest, key, latest);
    }

    struct seen_stretch *own = &seen->stretches.items[latest - 1];

    own->start = MIN(own->start, copy.call->start);
    own->end = MAX(own->end, copy.call->end);
    return true;
}

void seen_calls_free(struct seen_calls *seen)
{
    free(seen->stretches.items);
    keymap_free(&seen->latest);
}

bool call_copy_is_part(struct call_copy part, struct call_copy other)
{
    const bool is_longer = part.call->total > other.call->total;
    const struct call *longer = is_longer ? part.call : other.call;

    return !part.is_whole && part.trace != other.trace &&
           part.trace->header.pid == other.trace->header.pid &&
           part.thread->id.tid == other.thread->id.tid &&
           part.call->function == other.call->function &&
           lies_within(is_longer ? other : part, longer->start, longer->end);
}

/* A ring that was not saved is later than any snapshot of it. */
static int by_time_of_saving(const void *left, const void *right)
{
    const struct trace *a = left, *b = right;
    const uint64_t first = a->trigger.reason ? a->trigger.ticks : UINT64_MAX;
    const uint64_t second = b->trigger.reason ? b->trigger.ticks : UINT64_MAX;

    if (first != second)
        return first < second ? -1 : 1;
    return strcmp(a->path, b->path);
}

void call_copies_order_traces(struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        if (!trace_has_waits(&traces->all[i]))
            return;
    qsort(traces->all, traces->count, sizeof *traces->all, by_time_of_saving);
}
