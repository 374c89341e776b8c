/* Keeps activities, and sums one up in a few paths. */
#include "analysis/activity.h"

#include "replay/call_marks.h"

#include <stdlib.h>
#include <sys/param.h>

/* A path is left if it has one part in so many of the thread's recorded time. Work that is spread
   over many small functions thus shows under the caller that they have in common. */
#define LEAST_FRACTION 6
/* And one in so many of all its time, of which little may have been recorded. */
#define LEAST_FRACTION_OF_ALL 50

void activities_init(struct activities *activities)
{
    *activities = (struct activities){0};
    path_tree_init(&activities->paths, sizeof(struct path_link));
}

struct activity *activities_add(struct activities *activities, const struct trace_thread *thread,
                                const struct activity *waiter)
{
    struct activity *activity = xalloc_zeroed(1, sizeof *activity);

    activity->thread = thread;
    activity->waiter = waiter;
    *ARRAY_PUSH(&activities->all) = activity;
    return activity;
}

void activity_forget_parts(struct activity *activity)
{
    for (size_t i = 0; i < activity->parts.count; i++)
        reasons_free(activity->parts.items[i].reasons);
    free(activity->parts.items);
    activity->parts.items = NULL;
    activity->parts.count = activity->parts.capacity = 0;
    keymap_free(&activity->parts_by_path);
}

void activities_free(struct activities *activities)
{
    for (size_t i = 0; i < activities->all.count; i++) {
        struct activity *activity = activities->all.items[i];

        activity_forget_parts(activity);
        keymap_free(&activity->sampled_paths);
        free(activity->periods.items);
        free(activity);
    }
    free(activities->all.items);
    path_tree_free(&activities->paths);
}

struct activity_part *activity_part_of(struct activity *activity, uint32_t path)
{
    uint32_t found = keymap_get(&activity->parts_by_path, path);

    if (!found) {
        *ARRAY_PUSH(&activity->parts) = (struct activity_part){.path = path};
        found = (uint32_t)activity->parts.count;
        keymap_put(&activity->parts_by_path, path, found);
    }
    return &activity->parts.items[found - 1];
}

/* A path is added to its tree after its caller's. */
static int callers_first(const void *left, const void *right)
{
    const struct activity_part *a = left, *b = right;

    return (a->path > b->path) - (a->path < b->path);
}

static int longest_first(const void *left, const void *right)
{
    const struct activity_part *a = left, *b = right;

    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return callers_first(left, right);
}

static void sort_parts(struct activity *activity, int (*order)(const void *, const void *))
{
    if (activity->parts.count)
        qsort(activity->parts.items, activity->parts.count, sizeof *activity->parts.items, order);
    keymap_free(&activity->parts_by_path);
    for (uint32_t i = 0; i < activity->parts.count; i++)
        keymap_put(&activity->parts_by_path, activity->parts.items[i].path, i + 1);
}

/* Outcomes stay behind, since they say nothing without their function. */
static void give_to_caller(struct activity_part *part, struct activity_part *caller)
{
    caller->time += part->time;
    caller->callees += part->time;
    off_time_add(&caller->off, part->off);
    caller->whole_self += part->whole_self;
    doubt_add(&caller->doubt, part->doubt);
    if (part->reasons && part->reasons->lock_time)
        reasons_own(&caller->reasons)->lock_time += part->reasons->lock_time;
}

void activity_put_callers_first(struct activity *activity, const struct activities *activities)
{
    for (size_t i = 0; i < activity->parts.count; i++) {
        const uint32_t caller = activities_path(activities, activity->parts.items[i].path)->parent;

        if (caller)
            activity_part_of(activity, caller);
    }
    sort_parts(activity, callers_first);
}

/* The parts must have callers first. Those that are given away are left with no time. */
static void give_small_parts_away(struct activity *activity, const struct activities *activities,
                                  uint64_t least)
{
    for (size_t i = activity->parts.count; i--;) {
        struct activity_part *part = &activity->parts.items[i];
        const uint32_t caller = activities_path(activities, part->path)->parent;

        part->marks |= doubt_marks(part->doubt, part->whole_self);
        if (part->time >= least)
            continue;
        if (caller)
            give_to_caller(part, activity_part_of(activity, caller));
        else
            activity->scattered += part->time;
        reasons_free(part->reasons);
        *part = (struct activity_part){.path = part->path};
    }
}

void activity_condense(struct activity *activity, const struct activities *activities)
{
    activity_put_callers_first(activity, activities);

    const size_t count = activity->parts.count;
    uint64_t recorded = 0;

    for (size_t i = 0; i < count; i++)
        recorded += activity->parts.items[i].time;
    activity->outside =
        activity->time - MIN(activity->time, recorded + activity->unseen + activity->stalled);

    const uint64_t least = MAX(recorded / LEAST_FRACTION, activity->time / LEAST_FRACTION_OF_ALL);

    give_small_parts_away(activity, activities, MAX(least, 1));
    sort_parts(activity, longest_first);
    while (activity->parts.count && !activity->parts.items[activity->parts.count - 1].time)
        activity->parts.count--;
    for (size_t i = activity->parts.count; i < count; i++) {
        const uint32_t path = activity->parts.items[i].path;
        const uint32_t heir =
            keymap_get(&activity->parts_by_path, activities_path(activities, path)->parent);

        if (heir)
            keymap_put(&activity->parts_by_path, path, heir);
        else
            keymap_remove(&activity->parts_by_path, path);
    }
}
