/* Ranks the outermost calls of each function. */
#include "analysis/outliers.h"

#include "analysis/slowest.h"
#include "replay/call_marks.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void outliers_init(struct outliers *outliers, struct traces *traces)
{
    const size_t count = traces->functions.all.count;

    *outliers = (struct outliers){.traces = traces,
                                  .sets = xalloc_zeroed(count, sizeof(struct outlier_set *)),
                                  .set_count = count};
    slowest_init(&outliers->waits);
}

static uint64_t *idle_at(struct outliers *outliers, uint32_t track, uint32_t depth)
{
    while (outliers->idle.count <= track)
        *ARRAY_PUSH(&outliers->idle) = (struct idle_sums){0};

    struct idle_sums *sums = &outliers->idle.items[track];

    while (sums->by_depth.count <= depth)
        *ARRAY_PUSH(&sums->by_depth) = 0;
    return &sums->by_depth.items[depth];
}

/* Returns the time of its idle callees, and hands that, or all its time, on to its caller. */
static uint64_t pass_idle_on(struct outliers *outliers, const struct track *track,
                             const struct call *call)
{
    const bool is_idle = outliers->traces->functions.all.items[call->function].idle;

    if (!is_idle && track->number >= outliers->idle.count)
        return 0;

    uint64_t *own = idle_at(outliers, track->number, call->depth);
    const uint64_t idle = MIN(*own, call->total);

    *own = 0;
    if (call->depth)
        own[-1] += is_idle ? call->total : idle;
    return idle;
}

static uint64_t weight_of(const struct outlier *outlier)
{
    return call_weight(&outlier->call) - outlier->idle;
}

static struct call_copy copy_of(const struct outlier *outlier)
{
    return (struct call_copy){&outlier->call, outlier->trace, outlier->thread, outlier->is_whole};
}

/* It takes the place of its other copy, a new one, or the quickest call's. */
static void rank(struct outlier_set *set, const struct outlier *outlier)
{
    uint32_t place = 0;

    while (place < set->count &&
           !call_copy_is_part(copy_of(&set->slowest[place]), copy_of(outlier)))
        place++;
    place = MIN(place, OUTLIERS_OF_FUNCTION - 1);
    if (place == set->count)
        set->count++;
    else if (weight_of(outlier) <= weight_of(&set->slowest[place]))
        return;
    for (; place && weight_of(&set->slowest[place - 1]) < weight_of(outlier); place--)
        set->slowest[place] = set->slowest[place - 1];
    set->slowest[place] = *outlier;
}

void outliers_add(struct outliers *outliers, const struct track *track, const struct call *call,
                  bool may_rank)
{
    const uint64_t idle = pass_idle_on(outliers, track, call);

    if (!may_rank || call->recursive || call->ending == CALL_MOVED ||
        call->function == FUNCTION_UNKNOWN || trace_is_profile(track->trace))
        return;
    if (!outliers->sets[call->function])
        outliers->sets[call->function] = xalloc_zeroed(1, sizeof(struct outlier_set));

    struct outlier_set *set = outliers->sets[call->function];
    const bool is_whole = !(call->origin & ~CALL_CONTINUED) && call->ending <= CALL_UNWOUND;

    if (outliers->traces->count > 1 &&
        !seen_calls_add(&set->seen,
                        (struct call_copy){call, track->trace, track->thread, is_whole}))
        return;
    if (is_whole) {
        histogram_add(&set->peers, call_duration(call) - idle);
        set->peer_marks |= call_lasting_marks(call);
    }
    if (set->count < OUTLIERS_OF_FUNCTION ||
        call_weight(call) - idle > weight_of(&set->slowest[OUTLIERS_OF_FUNCTION - 1]))
        rank(set, &(struct outlier){*call, track->trace, track->thread, track->fiber, is_whole,
                                    .idle = idle});
}

static int most_wanted_first(const void *left, const void *right)
{
    const struct outlier_set *a = *(struct outlier_set *const *)left;
    const struct outlier_set *b = *(struct outlier_set *const *)right;

    if (a->is_trigger != b->is_trigger)
        return a->is_trigger ? -1 : 1;
    if (weight_of(a->slowest) != weight_of(b->slowest))
        return weight_of(a->slowest) > weight_of(b->slowest) ? -1 : 1;
    return a->slowest->call.function < b->slowest->call.function ? -1 : 1;
}

void outliers_choose(struct outliers *outliers)
{
    const struct traces *traces = outliers->traces;

    for (const struct trace *trace = traces->all; trace < traces->all + traces->count; trace++) {
        struct outlier_set *set = outliers->sets[trace_function(trace, trace->trigger.function)];

        if (set)
            set->is_trigger = true;
    }
    for (size_t i = 0; i < outliers->set_count; i++)
        if (outliers->sets[i])
            *ARRAY_PUSH(&outliers->chosen) = outliers->sets[i];
    if (outliers->chosen.count)
        qsort((void *)outliers->chosen.items, outliers->chosen.count, sizeof(struct outlier_set *),
              most_wanted_first);
    for (; outliers->chosen.count > OUTLIERS_MOST_FUNCTIONS; outliers->left_out++)
        outliers->chosen.items[--outliers->chosen.count]->count = 0;
}

static void free_set(struct outlier_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++) {
        free(set->slowest[i].timeline.bars.items);
        free(set->slowest[i].parts.items);
    }
    histogram_free(&set->peers);
    seen_calls_free(&set->seen);
    free(set);
}

void outliers_free(struct outliers *outliers)
{
    for (size_t i = 0; i < outliers->set_count; i++)
        free_set(outliers->sets[i]);
    for (size_t i = 0; i < outliers->idle.count; i++)
        free(outliers->idle.items[i].by_depth.items);
    free((void *)outliers->sets);
    free((void *)outliers->chosen.items);
    free(outliers->idle.items);
    slowest_free(&outliers->waits);
    string_pool_free(&outliers->texts);
}
