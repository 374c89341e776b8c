/* Adds up outcomes and causes. */
#include "analysis/reasons.h"

#include <stdlib.h>
#include <string.h>

#define MOST_OUTCOMES 16

struct reasons *reasons_own(struct reasons **reasons)
{
    if (!*reasons)
        *reasons = xalloc_zeroed(1, sizeof **reasons);
    return *reasons;
}

void reasons_free(struct reasons *reasons)
{
    if (!reasons)
        return;
    for (size_t i = 0; i < reasons->outcomes.count; i++)
        free(reasons->outcomes.items[i].target);
    for (size_t i = 0; i < reasons->causes.count; i++) {
        free(reasons->causes.items[i].lock_name);
        free(reasons->causes.items[i].periods.items);
    }
    free(reasons->outcomes.items);
    free(reasons->causes.items);
    keymap_free(&reasons->causes_by_digest);
    free(reasons);
}

static bool is_same_outcome(const struct outcome *a, const struct outcome *b)
{
    return a->descriptor == b->descriptor && a->error == b->error &&
           (a->target && b->target ? strcmp(a->target, b->target) == 0 : a->target == b->target);
}

void reasons_add_outcome(struct reasons *reasons, struct outcome outcome)
{
    struct outcome *place = NULL;

    for (size_t i = 0; i < reasons->outcomes.count; i++) {
        struct outcome *kept = &reasons->outcomes.items[i];

        if (is_same_outcome(kept, &outcome)) {
            kept->time += outcome.time;
            kept->calls += outcome.calls;
            return;
        }
        if (!place || kept->time < place->time)
            place = kept;
    }
    if (!place || reasons->outcomes.count < MOST_OUTCOMES)
        place = ARRAY_PUSH(&reasons->outcomes);
    else if (outcome.time > place->time)
        free(place->target);
    else
        return;
    *place = outcome;
    place->target = outcome.target ? xalloc_string(outcome.target) : NULL;
}

static bool is_same_cause(const struct share *a, const struct share *b)
{
    return a->kind == b->kind && a->lock_kind == b->lock_kind && a->address == b->address &&
           a->tid == b->tid && a->thread == b->thread;
}

static struct cause *find_cause(struct reasons *reasons, const struct share *share)
{
    const uint64_t words[] = {share->kind, share->address, share->tid};
    uint64_t key = keymap_digest(0, words, sizeof words);

    for (uint32_t found; (found = keymap_get(&reasons->causes_by_digest, key)); key++)
        if (is_same_cause(&reasons->causes.items[found - 1].first, share))
            return &reasons->causes.items[found - 1];
    *ARRAY_PUSH(&reasons->causes) = (struct cause){.first = *share};
    keymap_put(&reasons->causes_by_digest, key, (uint32_t)reasons->causes.count);
    return &reasons->causes.items[reasons->causes.count - 1];
}

struct cause *reasons_add_share(struct reasons *reasons, const struct lock_wait *wait,
                                const struct share *share, uint64_t time)
{
    struct cause *cause = find_cause(reasons, share);

    cause->time += time;
    cause->unsure += share->is_unsure ? time : 0;
    cause->waits += wait != cause->latest_wait;
    cause->latest_wait = wait;
    return cause;
}

static int longest_outcome_first(const void *left, const void *right)
{
    const struct outcome *a = left, *b = right;

    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return (a->descriptor > b->descriptor) - (a->descriptor < b->descriptor);
}

static int longest_cause_first(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    const uint64_t first = a->first.period.start, second = b->first.period.start;

    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return (first > second) - (first < second);
}

void reasons_sort(struct reasons *reasons)
{
    if (reasons->outcomes.count)
        qsort(reasons->outcomes.items, reasons->outcomes.count, sizeof(struct outcome),
              longest_outcome_first);
    if (reasons->causes.count)
        qsort(reasons->causes.items, reasons->causes.count, sizeof(struct cause),
              longest_cause_first);
}
