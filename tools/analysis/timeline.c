/* Keeps every call of a timeline while they are few, and coarsens it whenever it fills. */
#include "analysis/timeline.h"

#include <sys/param.h>

#define MOST_BARS 512

static bool is_short(const struct timeline *timeline, const struct timeline_bar *bar)
{
    return bar->calls > 1 || bar->end - bar->start < timeline->grain;
}

/* A long run of one function is worth keeping apart from its neighbours. */
static bool would_lose_name(const struct timeline *timeline, const struct timeline_bar *bar)
{
    return bar->row != TIMELINE_MIXED && bar->end - bar->start >= timeline->grain;
}

static bool can_merge(const struct timeline *timeline, const struct timeline_bar *run,
                      const struct timeline_bar *next)
{
    if (run->level != next->level || !is_short(timeline, run) ||
        next->start - MIN(run->end, next->start) >= timeline->grain)
        return false;
    return run->row == next->row ||
           (!would_lose_name(timeline, run) && !would_lose_name(timeline, next));
}

static void append(struct timeline *timeline, struct timeline_bar bar)
{
    if (is_short(timeline, &bar)) {
        struct timeline_bar *bars = timeline->bars.items;
        size_t *count = &timeline->bars.count;

        for (; *count && bars[*count - 1].level > bar.level; --*count)
            bar.has_folded = true;
        if (*count && can_merge(timeline, &bars[*count - 1], &bar)) {
            struct timeline_bar *run = &bars[*count - 1];

            run->end = bar.end;
            run->total += bar.total;
            run->calls += bar.calls;
            off_time_add(&run->off, bar.off);
            run->detail = NULL;
            run->marks |= bar.marks;
            run->has_folded |= bar.has_folded;
            run->row = run->row == bar.row ? bar.row : TIMELINE_MIXED;
            return;
        }
    }
    *ARRAY_PUSH(&timeline->bars) = bar;
}

static void coarsen(struct timeline *timeline)
{
    const size_t count = timeline->bars.count;

    timeline->grain = timeline->grain > UINT64_MAX / 2 ? UINT64_MAX : MAX(2 * timeline->grain, 1);
    timeline->bars.count = 0;
    for (size_t i = 0; i < count; i++)
        append(timeline, timeline->bars.items[i]);
}

void timeline_add(struct timeline *timeline, const struct timeline_bar *bar)
{
    while (timeline->bars.count >= MOST_BARS && timeline->grain < UINT64_MAX)
        coarsen(timeline);
    append(timeline, *bar);
}
