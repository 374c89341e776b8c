/* Keeps every call of a timeline while they are few, and coarsens it whenever it fills. */
#include "analysis/timeline.h"

#include "replay/wait_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_BARS 512

static bool is_short(const struct timeline *timeline, const struct timeline_bar *bar)
{
    return bar->is_run || bar->end - bar->start < timeline->grain;
}

/* A long run of one function is worth keeping apart from its neighbours. */
static bool would_lose_name(const struct timeline *timeline, const struct timeline_bar *bar)
{
    return bar->function != TIMELINE_MIXED && bar->end - bar->start >= timeline->grain;
}

static bool can_merge(const struct timeline *timeline, const struct timeline_bar *run,
                      const struct timeline_bar *next)
{
    if (!is_short(timeline, run) || next->start - MIN(run->end, next->start) >= timeline->grain)
        return false;
    return run->function == next->function ||
           (!would_lose_name(timeline, run) && !would_lose_name(timeline, next));
}

/* Most bars only join a run, so it is not copied unless it is kept. */
static inline void append(struct timeline *timeline, const struct timeline_bar *bar, uint8_t level,
                          bool has_folded)
{
    struct timeline_bar *bars = timeline->bars.items;
    size_t count = timeline->bars.count;

    if (is_short(timeline, bar)) {
        for (; count && bars[count - 1].level > level; count--)
            has_folded = true;
        timeline->bars.count = count;
        if (count && bars[count - 1].level == level && can_merge(timeline, &bars[count - 1], bar)) {
            struct timeline_bar *run = &bars[count - 1];

            run->end = bar->end;
            run->total += bar->total;
            run->calls += bar->calls;
            off_time_add(&run->off, bar->off);
            run->detail = NULL;
            run->is_run = true;
            run->marks |= bar->marks;
            run->has_folded |= has_folded;
            run->function = run->function == bar->function ? bar->function : TIMELINE_MIXED;
            return;
        }
    }

    struct timeline_bar *kept = ARRAY_PUSH(&timeline->bars);

    *kept = *bar;
    kept->level = level;
    kept->has_folded = has_folded;
}

__attribute__((cold)) static void coarsen(struct timeline *timeline)
{
    const size_t count = timeline->bars.count;

    timeline->grain = timeline->grain > UINT64_MAX / 2 ? UINT64_MAX : MAX(2 * timeline->grain, 1);
    timeline->bars.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct timeline_bar bar = timeline->bars.items[i];

        append(timeline, &bar, bar.level, bar.has_folded);
    }
}

bool timeline_add(struct timeline *timeline, const struct timeline_bar *bar, size_t level,
                  bool has_callees)
{
    if (level > TIMELINE_LEVELS) {
        timeline->is_cut |= bar->function < TIMELINE_FIRST_GAP;
        return false;
    }
    while (timeline->bars.count >= MOST_BARS && timeline->grain < UINT64_MAX)
        coarsen(timeline);
    append(timeline, bar, (uint8_t)level, level == TIMELINE_LEVELS && has_callees);
    return true;
}

struct timeline_bar timeline_bar_of_stretch(const struct off_stretch *stretch)
{
    static const uint32_t gaps[] = {[OFF_WAITING] = TIMELINE_WAITING,
                                    [OFF_PREEMPTED] = TIMELINE_PREEMPTED,
                                    [OFF_UNKNOWN] = TIMELINE_UNCLASSIFIED};
    const uint64_t length = stretch->end - stretch->start;

    return (struct timeline_bar){stretch->start, stretch->end, length,
                                 .off = off_time_of(stretch->state, length),
                                 .function = gaps[stretch->state]};
}

/* As in a call's total, this time does not count. */
struct timeline_bar timeline_bar_of_park(uint64_t start, uint64_t end, enum wait_reason reason)
{
    return (struct timeline_bar){
        start, end, .function = reason == WAIT_STALLED ? TIMELINE_STALLED : TIMELINE_PARKED};
}

const char *timeline_detail(struct string_pool *texts, const struct call *call)
{
    if (!call_libcall(call))
        return NULL;

    char *text = libcall_text(call_libcall(call));
    const char *kept = string_pool_add(texts, text, strlen(text));

    free(text);
    return kept;
}
