/* What is typical is a median over the whole calls of the function. */
#include "analysis/slowest_rank.h"

#include "replay/call_marks.h"

#include <stdlib.h>

static uint64_t above(uint64_t time, uint64_t typical)
{
    return time > typical ? time - typical : 0;
}

/* The calls that did not take the path count as zeros. */
static uint64_t median_among(struct histogram *histogram, uint64_t calls)
{
    if (histogram->count * 2 <= calls)
        return 0;
    while (histogram->count < calls)
        histogram_add(histogram, 0);
    return histogram_percentile(histogram, 50);
}

static void compare_part(struct slow_path *path, struct slow_part *part, uint64_t peers)
{
    struct split_histograms *split = path->split_self;

    part->typical_calls = median_among(&path->calls, peers);
    part->typical_self = median_among(&path->self, peers);
    if (!split)
        return;
    part->excess_running = above(part->excess_running, median_among(&split->running, peers));
    part->excess_off.waiting = above(part->off.waiting, median_among(&split->waiting, peers));
    part->excess_off.preempted = above(part->off.preempted, median_among(&split->preempted, peers));
}

static enum slow_preemption judge_preemption(const struct slow_call *slow, struct slow_path *root)
{
    uint64_t delay = slow_call_busy(slow),
             preempted = slow->off.preempted - slow->idle_off.preempted;

    if (!slow->is_alone && !slow->is_usual) {
        delay = above(delay, slow->median);
        preempted = above(preempted, median_among(&root->preempted_totals, slow->peers));
    }
    if (!preempted || preempted < delay / 4)
        return PREEMPTED_LITTLE;
    if (preempted < delay / 2)
        return PREEMPTED_PARTLY;
    return preempted < delay - delay / 10 ? PREEMPTED_MOSTLY : PREEMPTED_ONLY;
}

/* A thread is preempted wherever it happens to be, so that says nothing against a path. */
static uint64_t weight_of(const struct slow_call *slow, const struct slow_part *part)
{
    const uint64_t time = slow->is_usual ? part->self : slow_part_excess(part);
    const uint64_t preempted = slow->is_usual ? part->off.preempted : part->excess_off.preempted;

    if (!time)
        return 0;
    return 1 + (slow->preemption == PREEMPTED_ONLY ? time : above(time, preempted));
}

static int heaviest_first(const void *left, const void *right)
{
    const struct slow_part *a = left, *b = right;

    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->path > b->path) - (a->path < b->path);
}

void slowest_rank_parts(struct slowest *slowest, struct slow_call *slow)
{
    struct slow_path *root = slowest_path(slowest, slow->call.tag);

    slow->peers = root->totals.count;
    slow->median = histogram_percentile(&root->totals, 50);
    slow->peer_marks = root->marks & (uint32_t)MARKS_OF_MERGED_CALLS;
    slow->is_alone = slow->peers == (slow->is_whole ? 1 : 0);
    slow->is_usual = slow->has_waits && !slow->is_alone &&
                     slow->median >= slow_call_busy(slow) - slow_call_busy(slow) / 4;
    slow->preemption = judge_preemption(slow, root);
    for (size_t i = 0; i < slow->parts.count; i++) {
        struct slow_part *part = &slow->parts.items[i];

        part->marks |= doubt_marks(part->doubt, part->self);
        part->excess_off = part->off;
        part->excess_running = running_time(part->self, part->off);
        if (!slow->is_alone)
            compare_part(slowest_path(slowest, part->path), part, slow->peers);
        part->weight = weight_of(slow, part);
        slow->ranked += part->weight != 0;
        if (part->marks & MARK_SAMPLED)
            keymap_put(&slow->sampled_paths, part->path, 1);
    }
    qsort(slow->parts.items, slow->parts.count, sizeof *slow->parts.items, heaviest_first);
    for (uint32_t i = 0; i < slow->parts.count; i++)
        if (slow->parts.items[i].callee.values)
            keymap_put(&slow->valued_parts, slow->parts.items[i].path, i + 1);
}
