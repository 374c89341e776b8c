/* Subtracts one reading from the next, and adds the processes up. */
#include "sledtrace/top_figures.h"

#include <stdlib.h>

/* One process's interval. */
struct change {
    const struct profile_reading *before, *after;
    double seconds;
    double share_per_tick;
    uint64_t backlog; /* the least by which a sum that has one grows; else READING_NEVER */
};

static struct top_row *row_for(struct top_rows *rows, uint32_t function, uint32_t caller)
{
    const uint32_t place = keymap_get(&rows->places, keymap_pair(function, caller));

    if (place)
        return &rows->all.items[place - 1];
    *ARRAY_PUSH(&rows->all) = (struct top_row){.function = function, .caller = caller};
    keymap_put(&rows->places, keymap_pair(function, caller), (uint32_t)rows->all.count);
    return &rows->all.items[rows->all.count - 1];
}

struct top_row *top_figures_row(const struct top_figures *figures, uint32_t function)
{
    const uint32_t place = keymap_get(&figures->functions.places, keymap_pair(function, 0));

    return place ? &figures->functions.all.items[place - 1] : NULL;
}

/* A sum can shrink, when an open call turns out to have lost its exit. */
static uint64_t growth(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

static bool has_grown(const struct sum *before, const struct sum *after)
{
    return after->calls > before->calls || after->total > before->total ||
           after->self > before->self;
}

/* It may be negative, if time has moved to or from a callee that has lost its exit. */
static double self_share(const struct change *change, const struct sum *before,
                         const struct sum *after)
{
    return (double)(int64_t)(after->self - before->self) * change->share_per_tick;
}

static void add_growth(struct top_row *row, const struct change *change, const struct sum *before,
                       const struct sum *after)
{
    row->rate += (double)growth(before->calls, after->calls) / change->seconds;
    row->self += self_share(change, before, after);
    row->total += (double)growth(before->total, after->total) * change->share_per_tick;
    row->has_backlog |= growth(before->total, after->total) >= change->backlog;
    row->disputed += (double)growth(before->disputed, after->disputed) * change->share_per_tick;
}

static bool was_unpatched(const struct change *change, uint32_t function)
{
    return sums_find(&change->after->functions, function, 0)->unpatched_until > change->before->now;
}

static void add_function(struct top_figures *figures, const struct change *change,
                         const struct sum *after)
{
    const struct sum *before = sums_find(&change->before->functions, after->function, 0);
    const bool is_unpatched = was_unpatched(change, after->function);

    if (!is_unpatched && !has_grown(before, after))
        return;

    struct top_row *row = row_for(&figures->functions, after->function, 0);

    add_growth(row, change, before, after);
    row->marks |= after->marks;
    row->is_unpatched |= is_unpatched;
    row->has_entry |= after->calls != 0;
    /* The start of a call that has outlived a buffer is not known. */
    row->is_open |= after->open_since != READING_NEVER &&
                    (after->open_since < change->before->now || after->calls == before->calls);
}

static void add_caller(struct top_figures *figures, const struct change *change,
                       const struct sum *after)
{
    const struct sum *before = sums_find(&change->before->callers, after->function, after->detail);
    const bool is_unpatched = was_unpatched(change, after->function);
    struct top_row *caller = top_figures_row(figures, after->detail);

    /* Its own row has no figures, so what was seen of its time goes with the rest of that. */
    if (is_unpatched && caller) {
        caller->hides_callees = true;
        caller->self += self_share(change, before, after);
    }
    if (is_unpatched || has_grown(before, after))
        add_growth(row_for(&figures->callers, after->function, after->detail), change, before,
                   after);
}

static void add_durations(const struct top_figures *figures, const struct change *change,
                          const struct sum *after)
{
    const struct sum *before =
        sums_find(&change->before->durations, after->function, after->detail);
    const double ns = profile_reading_duration(after->detail) * change->after->ns_per_tick;
    struct top_row *row = top_figures_row(figures, after->function);

    if (row && after->calls > before->calls && ns < 0x1p62)
        histogram_add_many(&row->durations, (uint64_t)(ns + 0.5), after->calls - before->calls);
}

/* A thread that could not be unwound from outside appears only at its first call, and its open
   calls then bring all their time since tracing began. */
static uint64_t backlog_of(const struct profile_reading *before,
                           const struct profile_reading *after)
{
    const bool has_newcomer =
        after->threads > before->threads && after->earlier_stacks > before->earlier_stacks;

    return has_newcomer && before->now > growth(before->now, after->now) / 10 ? before->now / 10 * 9
                                                                              : READING_NEVER;
}

void top_figures_add(struct top_figures *figures, const struct profile_reading *before,
                     const struct profile_reading *after)
{
    /* Processes are read one after another, so each has an interval of its own. */
    const uint64_t ns = before->now_ns && after->now_ns > before->now_ns
                            ? after->now_ns - before->now_ns
                            : figures->interval_ns;
    const struct change change = {before, after, (double)ns / 1e9, after->ns_per_tick / (double)ns,
                                  backlog_of(before, after)};

    figures->processes++;
    if (after->lack && !figures->lack)
        figures->lack = xalloc_string(after->lack);
    for (size_t i = 0; i < after->functions.all.count; i++)
        add_function(figures, &change, &after->functions.all.items[i]);
    for (size_t i = 0; i < after->callers.all.count; i++)
        add_caller(figures, &change, &after->callers.all.items[i]);
    for (size_t i = 0; i < after->durations.all.count; i++)
        add_durations(figures, &change, &after->durations.all.items[i]);
}

static void free_rows(struct top_rows *rows)
{
    for (size_t i = 0; i < rows->all.count; i++)
        histogram_free(&rows->all.items[i].durations);
    free(rows->all.items);
    keymap_free(&rows->places);
}

void top_figures_free(struct top_figures *figures)
{
    free(figures->lack);
    free_rows(&figures->functions);
    free_rows(&figures->callers);
    *figures = (struct top_figures){0};
}
