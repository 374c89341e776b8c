/* Works in rounds. Each finds what some threads did, and whom they waited for meanwhile; those
   threads are the next round's. The first round's are the slow calls' own. */
#include "analysis/slowest_explain.h"

#include "analysis/activity_watch.h"
#include "read/lock_names.h"

#include <stdlib.h>
#include <sys/param.h>

#define MOST_LINKS 8
#define MOST_PERIODS ((size_t)1 << 20) /* that a round may hand to the next */

/* A cause is followed if it has one part in so many of the slow path's time, and of the time in
   the call's first path. */
#define FRACTION_OF_PATH 20
#define FRACTION_OF_FIRST_PATH 50

/* An activity of this round. */
struct subject {
    struct activity *activity;
    struct slow_call *slow; /* in the first round; its parts then get the reasons */
    uint64_t least;         /* in later ones: the shortest cause to follow */
};

struct round {
    struct activity_watch watch;
    ARRAY(struct subject) subjects;
    struct keymap subjects_by_activity; /* to an index, plus 1 */
    size_t periods;
    unsigned links; /* between a slow call and its subjects */

    /* What the visitors below are about. */
    const struct lock_wait *wait;
    const struct share *share;
    bool is_wanted;
};

struct explainer {
    struct slowest *slowest;
    struct traces *traces;
    const struct trace *trace;
    struct lock_names *names;
    size_t most_parts;
};

static void add_subject(struct round *round, struct subject subject)
{
    *ARRAY_PUSH(&round->subjects) = subject;
    keymap_put(&round->subjects_by_activity, (uintptr_t)subject.activity,
               (uint32_t)round->subjects.count);
}

/* Where a path of the whole thread lies in a slow call, whose own paths start at its function and
   may have been cut down. */
struct place {
    uint32_t part;        /* an index, plus 1; 0 outside the call, and in its idle calls */
    bool is_below;        /* it is in a callee of that part, which was left out */
    uint32_t outer_calls; /* that have been passed over */
    bool is_on_path;      /* of --through */
};

static struct place place_of(const struct explainer *explainer, const struct slow_call *slow,
                             const struct keymap *parts, struct place caller, uint32_t function)
{
    if (!caller.part && !caller.is_below && caller.outer_calls < slow->outer_calls)
        return (struct place){.outer_calls = caller.outer_calls + 1};
    if (caller.part && explainer->traces->functions.all.items[function].idle)
        return (struct place){.is_below = true};
    if (caller.is_below || (caller.part && filter_hides(&explainer->traces->asked, function)))
        return caller;

    const uint32_t above = caller.part ? slow->parts.items[caller.part - 1].path : 0;
    const uint32_t part =
        keymap_get(parts, path_tree_find(&explainer->slowest->paths, above, function));

    return (struct place){part ? part : caller.part, !part && caller.part,
                          .outer_calls = caller.outer_calls};
}

static void move_reasons(const struct reasons *from, struct slow_part *to, bool is_below)
{
    struct reasons *reasons = reasons_own(&to->reasons);

    reasons->lock_time += from->lock_time;
    for (size_t i = 0; i < from->outcomes.count && !is_below; i++)
        reasons_add_outcome(reasons, from->outcomes.items[i]);
}

/* Moves the activity's reasons to the slow call's parts, and makes `parts_by_path` lead to those.
 */
static void merge_into_call(const struct explainer *explainer, struct activity *activity,
                            struct slow_call *slow)
{
    const struct activities *activities = &explainer->slowest->activities;
    struct keymap parts = {0}, explained = {0};

    activity_put_callers_first(activity, activities);

    struct place *places = xalloc_zeroed(activity->parts.count + 1, sizeof *places);

    for (uint32_t i = 0; i < slow->parts.count; i++)
        keymap_put(&parts, slow->parts.items[i].path, i + 1);
    for (size_t i = 0; i < activity->parts.count; i++) {
        const struct activity_part *part = &activity->parts.items[i];
        const struct path_link *link = activities_path(activities, part->path);
        const struct place caller = places[keymap_get(&activity->parts_by_path, link->parent)];
        struct place place = place_of(explainer, slow, &parts, caller, link->key);

        place.is_on_path =
            caller.is_on_path || filter_opens_path(&explainer->traces->asked, link->key);
        places[i + 1] = place;
        if (!part->reasons || !place.is_on_path || !place.part ||
            place.part > MIN(slow->ranked, explainer->most_parts))
            continue;
        move_reasons(part->reasons, &slow->parts.items[place.part - 1], place.is_below);
        keymap_put(&explained, part->path, place.part);
    }
    activity_forget_parts(activity);
    activity->parts_by_path = explained;
    keymap_free(&parts);
    free(places);
}

/* Those of the subject's part of that index, or NULL. */
static struct reasons *reasons_of(const struct subject *subject, size_t part)
{
    return subject->slow ? subject->slow->parts.items[part].reasons
                         : subject->activity->parts.items[part].reasons;
}

static struct reasons *reasons_at(const struct round *round, const struct activity *activity)
{
    const uint32_t subject = keymap_get(&round->subjects_by_activity, (uintptr_t)activity);
    const uint32_t part = keymap_get(&activity->parts_by_path, round->wait->tag);

    return part ? reasons_of(&round->subjects.items[subject - 1], part - 1) : NULL;
}

static void note_if_wanted(void *context, void *activity, struct period overlap)
{
    struct round *round = context;

    (void)overlap;
    round->is_wanted |= reasons_at(round, activity) != NULL;
}

/* Most calls wait for no lock on a path that is shown, and then need no further replay. */
static void drop_unwanted_waits(struct round *round)
{
    struct lock_waits *waits = &round->watch.waits;
    size_t kept = 0;

    for (size_t i = 0; i < waits->count; i++) {
        round->wait = &waits->items[i];
        round->is_wanted = false;
        activity_watch_visit(&round->watch, &waits->items[i], waits->items[i].period,
                             note_if_wanted, round);
        if (round->is_wanted)
            waits->items[kept++] = waits->items[i];
    }
    waits->count = kept;
}

static void add_share(void *context, void *activity, struct period overlap)
{
    struct round *round = context;
    struct reasons *reasons = reasons_at(round, activity);

    if (!reasons)
        return;

    struct cause *cause =
        reasons_add_share(reasons, round->wait, round->share, period_length(overlap));

    if (!round->share->thread || !share_blames_thread(round->share))
        return;
    if (round->periods++ < MOST_PERIODS)
        *ARRAY_PUSH(&cause->periods) = overlap;
    else
        cause->end = CAUSE_TOO_FAR;
}

static void take_share(void *context, const struct lock_wait *wait, const struct share *share)
{
    struct round *round = context;

    round->share = share;
    round->wait = wait;
    activity_watch_visit(&round->watch, wait, share->period, add_share, round);
}

static bool is_among_waiters(const struct activity *activity, const struct trace_thread *thread)
{
    while (activity && activity->thread != thread)
        activity = activity->waiter;
    return activity;
}

static void follow(const struct explainer *explainer, struct cause *cause,
                   const struct subject *waiter, struct round *next)
{
    if (!cause->periods.count || cause->time < waiter->least || cause->end)
        return;
    /* A thread that is itself waiting can only seem to hold up another. */
    if (is_among_waiters(waiter->activity, cause->first.thread)) {
        cause->end = cause_is_unsure(cause) ? CAUSE_FOLLOWED : CAUSE_CYCLE;
        return;
    }
    if (next->links > MOST_LINKS) {
        cause->end = CAUSE_TOO_FAR;
        return;
    }

    struct activity *activity =
        activities_add(&explainer->slowest->activities, cause->first.thread, waiter->activity);

    for (size_t i = 0; i < cause->periods.count; i++)
        activity_watch_thread(&next->watch, activity, cause->periods.items[i]);
    add_subject(next, (struct subject){activity, NULL, waiter->least});
    cause->activity = activity;
}

static void follow_causes(const struct explainer *explainer, struct reasons *reasons,
                          const struct subject *waiter, struct round *next)
{
    reasons_sort(reasons);
    for (size_t i = 0; i < reasons->causes.count; i++) {
        struct cause *cause = &reasons->causes.items[i];

        if (i < SLOWEST_MOST_CAUSES) {
            cause->lock_name =
                lock_names_find(explainer->names, explainer->trace, cause->first.address);
            follow(explainer, cause, waiter, next);
        }
        free(cause->periods.items);
        cause->periods.items = NULL;
        cause->periods.count = cause->periods.capacity = 0;
    }
}

static void follow_subject(const struct explainer *explainer, struct subject subject,
                           struct round *next)
{
    const struct slow_call *slow = subject.slow;
    const size_t count = slow ? slow->parts.count : subject.activity->parts.count;

    for (size_t i = 0; i < count; i++) {
        if (!reasons_of(&subject, i))
            continue;
        if (slow)
            subject.least = MAX(slow->parts.items[i].self / FRACTION_OF_PATH,
                                slow->parts.items[0].weight / FRACTION_OF_FIRST_PATH);
        follow_causes(explainer, reasons_of(&subject, i), &subject, next);
    }
}

static void play_round(const struct explainer *explainer, struct round *round, struct round *next)
{
    activity_watch_replay(&round->watch, explainer->traces, explainer->trace);
    for (size_t i = 0; i < round->subjects.count; i++) {
        const struct subject *subject = &round->subjects.items[i];

        if (subject->slow)
            merge_into_call(explainer, subject->activity, subject->slow);
        else
            activity_condense(subject->activity, &explainer->slowest->activities);
    }
    drop_unwanted_waits(round);
    blame_waits(explainer->traces, explainer->trace, &round->watch.waits, take_share, round);
    for (size_t i = 0; i < round->subjects.count; i++)
        follow_subject(explainer, round->subjects.items[i], next);
}

static void explain_trace(const struct explainer *explainer)
{
    struct activities *activities = &explainer->slowest->activities;
    struct round round = {.watch.activities = activities};

    for (size_t i = 0; i < explainer->slowest->calls.count; i++) {
        struct slow_call *slow = &explainer->slowest->calls.items[i];

        if (slow->trace != explainer->trace || !slow->has_waits)
            continue;

        struct activity *activity = activities_add(activities, slow->thread, NULL);

        activity_watch_stack(&round.watch, activity, slow->fiber,
                             (struct period){slow->call.start, slow->call.end});
        add_subject(&round, (struct subject){activity, slow, 0});
    }
    while (round.subjects.count) {
        struct round next = {.watch.activities = activities, .links = round.links + 1};

        play_round(explainer, &round, &next);
        activity_watch_free(&round.watch);
        free(round.subjects.items);
        keymap_free(&round.subjects_by_activity);
        round = next;
    }
}

void slowest_explain(struct slowest *slowest, struct traces *traces, size_t most_parts)
{
    struct explainer explainer = {slowest, traces, NULL, lock_names_open(&traces->functions),
                                  most_parts};

    for (size_t i = 0; i < traces->count; i++) {
        explainer.trace = &traces->all[i];
        explain_trace(&explainer);
    }
    lock_names_close(explainer.names);
}
