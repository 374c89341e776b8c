/* Each group is sorted, and read as a search tree whose root is its middle. */
#include "analysis/period_index.h"

#include <stdlib.h>
#include <sys/param.h>

void period_index_add(struct period_index *index, uint64_t key, struct period period, void *item)
{
    *ARRAY_PUSH(&index->all) = (struct filed_period){key, period, 0, item};
}

static int by_key_and_start(const void *left, const void *right)
{
    const struct filed_period *a = left, *b = right;

    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->period.start > b->period.start) - (a->period.start < b->period.start);
}

static struct filed_period *root_of(struct period_group group)
{
    return &group.periods[group.count / 2];
}

static struct period_group earlier_half(struct period_group group)
{
    return (struct period_group){group.periods, group.count / 2};
}

static struct period_group later_half(struct period_group group)
{
    return (struct period_group){root_of(group) + 1, group.count - group.count / 2 - 1};
}

static uint64_t note_reach(struct period_group group)
{
    if (!group.count)
        return 0;

    const uint64_t earlier = note_reach(earlier_half(group)), later = note_reach(later_half(group));

    root_of(group)->reach = MAX(root_of(group)->period.end, MAX(earlier, later));
    return root_of(group)->reach;
}

void period_index_finish(struct period_index *index)
{
    struct filed_period *all = index->all.items;

    if (index->all.count)
        qsort(all, index->all.count, sizeof *all, by_key_and_start);
    for (size_t i = 0; i < index->all.count; i++) {
        if (!i || all[i].key != all[i - 1].key) {
            *ARRAY_PUSH(&index->groups) = (struct period_group){&all[i], 0};
            keymap_put(&index->groups_by_key, all[i].key, (uint32_t)index->groups.count);
        }
        index->groups.items[index->groups.count - 1].count++;
    }
    for (size_t i = 0; i < index->groups.count; i++)
        note_reach(index->groups.items[i]);
}

void period_index_free(struct period_index *index)
{
    free(index->all.items);
    free(index->groups.items);
    keymap_free(&index->groups_by_key);
}

struct period_group period_index_group(const struct period_index *index, uint64_t key)
{
    const uint32_t found = keymap_get(&index->groups_by_key, key);

    return found ? index->groups.items[found - 1] : (struct period_group){NULL, 0};
}

void period_group_visit(struct period_group group, struct period period, period_visitor *visit,
                        void *context)
{
    for (; group.count && group.periods->period.start < period.end &&
           root_of(group)->reach > period.start;
         group = later_half(group)) {
        const struct filed_period *root = root_of(group);
        const struct period overlap = {MAX(root->period.start, period.start),
                                       MIN(root->period.end, period.end)};

        period_group_visit(earlier_half(group), period, visit, context);
        if (period_length(overlap))
            visit(context, root->item, overlap);
    }
}

bool period_group_holds(struct period_group group, uint64_t time)
{
    while (group.count) {
        const struct period root = root_of(group)->period;
        const struct period_group earlier = earlier_half(group);

        if (root.start > time)
            group = earlier;
        else if (root.end >= time || (earlier.count && root_of(earlier)->reach >= time))
            return true;
        else
            group = later_half(group);
    }
    return false;
}
