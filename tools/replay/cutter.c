/* Keeps a copy of each open call, and holds its entry back until the call is known to be kept.
   So memory follows the open calls alone. */
#include "replay/cutter.h"

#include "read/thread_choice.h"
#include "replay/annotation.h"

#include <stdlib.h>
#include <sys/param.h>

struct held_call {
    struct call call;           /* as the sink sees it */
    uint64_t began;             /* its start, on a clock that stops while the track is parked */
    uint64_t callees;           /* the totals of those that were passed on */
    struct off_time off_before; /* its track's, as it began */
    struct off_time callees_off;
    uint32_t level;
    uint32_t caller; /* the nearest chosen call further out: an index, plus 1 */
    bool is_chosen;  /* by thread, subtree and depth; its times may still rule it out */
    bool is_shown, is_hidden;
    bool is_on_path;    /* it is a call of --through or is under one, or there is no such option */
    bool began_on_path; /* the same, for its first piece */
    bool leads_to_path;
};

/* What a call's callees have left to it. */
struct legacy {
    struct self_doubt hidden_doubt; /* of the hidden calls whose self time it takes */
    /* Unless it is on a path of --through: the time of its callees that are. */
    uint64_t path_time;
    struct off_time path_off;
};

struct held_track {
    ARRAY(struct held_call) calls;
    ARRAY(struct legacy) legacies; /* one for each call, but only if the filter changes paths */
    size_t settled;                /* the chosen ones among so many outer calls are shown */
    uint64_t parked;               /* for how long, within the range */
    struct off_time off;           /* the same */
    uint64_t split_until; /* on the clock of `began`: the latest entry, exit or end of a stretch */
};

struct cutter {
    struct call_sink sink;
    struct call_sink *next;
    const struct filter *filter;
    const struct functions *functions;
    struct thread_choice threads;

    ARRAY(struct held_track) tracks; /* of those with open calls, and spare ones */
    ARRAY(uint32_t) spare_tracks;
    struct keymap tracks_by_number; /* to an index, plus 1 */
    uint32_t latest_number, latest_track;

    ARRAY(struct held_call) moved; /* pieces that are about to be continued, the next one last */
    /* The functions with an open call that is shown. Most have one on a single track. */
    uint32_t *first_showers;     /* by function: a track's number, plus 1 */
    struct keymap other_showers; /* by track and function */
    struct keymap kept_spans;
    bool kept_latest_task; /* the latest to begin or end */
    bool kept_any;
    bool changes_paths;
};

static uint64_t clip(const struct filter *filter, uint64_t time)
{
    return MIN(MAX(time, filter->from), filter->to);
}

static bool is_in_range(const struct filter *filter, uint64_t time)
{
    return time >= filter->from && time < filter->to;
}

/* NULL if it has no open calls. */
static struct held_track *find_track(struct cutter *cutter, const struct track *track)
{
    if (cutter->latest_number != track->number) {
        cutter->latest_number = track->number;
        cutter->latest_track = keymap_get(&cutter->tracks_by_number, track->number);
    }
    return cutter->latest_track ? &cutter->tracks.items[cutter->latest_track - 1] : NULL;
}

static struct held_track *hold_track(struct cutter *cutter, const struct track *track)
{
    struct held_track *held = find_track(cutter, track);

    if (held)
        return held;
    if (cutter->spare_tracks.count) {
        cutter->latest_track = cutter->spare_tracks.items[--cutter->spare_tracks.count];
    } else {
        *ARRAY_PUSH(&cutter->tracks) = (struct held_track){0};
        cutter->latest_track = (uint32_t)cutter->tracks.count;
    }
    keymap_put(&cutter->tracks_by_number, track->number, cutter->latest_track);
    return &cutter->tracks.items[cutter->latest_track - 1];
}

static void release_latest_track(struct cutter *cutter)
{
    *ARRAY_PUSH(&cutter->spare_tracks) = cutter->latest_track;
    keymap_remove(&cutter->tracks_by_number, cutter->latest_number);
    cutter->latest_track = 0;
}

static bool hides(const struct cutter *cutter, uint32_t index)
{
    if (!filter_hides(cutter->filter, index))
        return false;

    const struct function *function = &cutter->functions->all.items[index];

    return !(function->idle && cutter->next->needs_idle_calls) &&
           !(function->kind == FUNCTION_UNMAPPED && cutter->next->needs_library_calls);
}

static bool is_on_path(const struct cutter *cutter, const struct held_track *held)
{
    return held ? held->calls.items[held->calls.count - 1].is_on_path : !cutter->filter->through;
}

/* Returns false if the track has such a call already. */
static bool note_shown(struct cutter *cutter, const struct track *track, uint32_t function)
{
    uint32_t *first = &cutter->first_showers[function];
    const uint64_t key = keymap_pair(track->number, function);

    if (*first == track->number + 1 ||
        (cutter->other_showers.count && keymap_get(&cutter->other_showers, key)))
        return false;
    if (*first)
        keymap_put(&cutter->other_showers, key, 1);
    else
        *first = track->number + 1;
    return true;
}

static void forget_shown(struct cutter *cutter, const struct track *track, uint32_t function)
{
    if (cutter->first_showers[function] == track->number + 1)
        cutter->first_showers[function] = 0;
    else
        keymap_remove(&cutter->other_showers, keymap_pair(track->number, function));
}

/* Tells the sink of the entries that were held back. */
static void show_open_calls(struct cutter *cutter, struct track *track, struct held_track *held)
{
    for (; held->settled < held->calls.count; held->settled++) {
        struct held_call *open = &held->calls.items[held->settled];
        const struct call *caller = open->caller ? &held->calls.items[open->caller - 1].call : NULL;

        if (!open->is_chosen)
            continue;
        open->is_shown = true;
        open->call.depth = caller ? caller->depth + 1 : 0;
        open->call.recursive = !note_shown(cutter, track, open->call.function);
        if (cutter->next->enter)
            cutter->next->enter(cutter->next, track, &open->call, caller);
    }
}

/* The pieces of a call share one fate, or a sink would wait for a piece that never comes. */
static void continue_call(struct cutter *cutter, struct held_call *piece)
{
    const struct held_call *before = &cutter->moved.items[--cutter->moved.count];

    piece->is_chosen &= before->is_chosen;
    if (before->is_shown) {
        piece->is_chosen = before->call.ending == CALL_MOVED;
        piece->call.origin = before->call.origin | CALL_CONTINUED;
        piece->call.earlier = call_duration(&before->call);
    } else if (before->is_chosen && !(before->call.origin & CALL_CONTINUED)) {
        piece->call.origin = before->call.origin;
    } else {
        piece->call.origin = CALL_INHERITED | (piece->call.origin & CALL_SAMPLED);
    }
    piece->began_on_path = before->began_on_path;
    if (filter_is_too_deep(cutter->filter, before->level))
        piece->level = before->level;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct cutter *cutter = (struct cutter *)sink;
    const struct filter *filter = cutter->filter;
    struct held_track *held = hold_track(cutter, track);
    const uint32_t index = (uint32_t)held->calls.count;
    struct held_call *open = ARRAY_PUSH(&held->calls);
    const uint64_t start = clip(filter, call->start);
    const bool is_hidden = hides(cutter, call->function);

    *open = (struct held_call){
        .call = {.function = call->function, .origin = call->origin, .start = start},
        .began = start - held->parked,
        .off_before = held->off,
        .level = filter_level(filter, caller ? open[-1].level : FILTER_OUTSIDE, call->function,
                              is_hidden),
        .is_hidden = is_hidden,
        .is_on_path = (caller && open[-1].is_on_path) || filter_opens_path(filter, call->function),
    };
    open->began_on_path = open->is_on_path;
    if (cutter->changes_paths)
        *ARRAY_PUSH(&held->legacies) = (struct legacy){0};
    held->split_until = open->began;
    if (caller) {
        open[-1].call.values = caller->values;
        call_copy_piece(&open[-1].call, caller);
        open->caller = open[-1].is_chosen ? index : open[-1].caller;
    }
    open->is_chosen = call->start < filter->to && !is_hidden &&
                      filter_keeps_level(filter, open->level) &&
                      thread_choice_has(&cutter->threads, track->thread);
    if (call->origin & CALL_CONTINUED)
        continue_call(cutter, open);
    else
        cutter->kept_latest_task = open->is_chosen && open->is_on_path;
    if (call->start < filter->from)
        open->call.origin = CALL_INHERITED | (call->origin & CALL_SAMPLED);
    if (open->is_chosen && call->start >= filter->from &&
        ((!filter->min_time && open->is_on_path) || open->call.origin & CALL_CONTINUED))
        show_open_calls(cutter, track, held);
}

static bool reaches_range(const struct filter *filter, const struct call *call)
{
    return call->end > filter->from || call->start >= filter->from;
}

/* A call is not dropped as short if its length is unknown, or not yet known, as when it goes on
   under another parent. */
static bool has_kept_times(const struct filter *filter, const struct call *call)
{
    return reaches_range(filter, call) &&
           (call->total >= filter->min_time || call->ending == CALL_MOVED ||
            call->ending == CALL_UNENDED);
}

/* A call that is timed past --to is unfinished there, unless it may have ended before. */
static enum call_ending ending_in_range(const struct call *call, uint64_t to)
{
    const uint64_t earliest = call->end - (ending_is_late(call->ending) ? call->disputed : 0);

    return (call->ending == CALL_MOVED ? earliest >= to : earliest > to) ? CALL_UNFINISHED
                                                                         : call->ending;
}

/* That of the innermost call. */
static struct legacy *legacy_of(const struct held_track *held)
{
    return &held->legacies.items[held->calls.count - 1];
}

/* The doubt that remains comes from the callees that were passed on. */
static void settle_doubt(const struct held_track *held, struct call *shown, const struct call *call)
{
    const struct self_doubt kept = call_doubt(shown);
    struct self_doubt all = call_doubt(call);

    if (held->legacies.count)
        doubt_add(&all, legacy_of(held)->hidden_doubt);
    shown->doubt.missing = MIN(kept.missing, all.missing);
    shown->doubt.surplus = MIN(kept.surplus, all.surplus);
    shown->doubt.unsampled = MIN(all.unsampled, shown->self);
    shown->has_doubt |= shown->doubt.unsampled != 0;
}

static uint64_t disputed_in_range(const struct filter *filter, const struct call *call)
{
    if (call->ending == CALL_JUMPED)
        return clip(filter, call->end + call->disputed) - clip(filter, call->end);
    return clip(filter, call->end) - clip(filter, call->end - call->disputed);
}

/* These two are of the innermost call, as it ends: what the range and --through leave of it. */
static uint64_t kept_time(const struct filter *filter, const struct held_track *held,
                          const struct held_call *open, const struct call *call)
{
    return open->is_on_path ? clip(filter, call->end) - held->parked - open->began
                            : legacy_of(held)->path_time;
}

static struct off_time kept_off(const struct held_track *held, const struct held_call *open)
{
    return open->is_on_path ? off_time_less(held->off, open->off_before)
                            : legacy_of(held)->path_off;
}

/* The time off the processor of callees that were cut away becomes their caller's own. */
static void settle_waits(struct held_track *held, struct held_call *open, const struct call *call)
{
    const struct off_time off = kept_off(held, open);

    if (!call->has_waits)
        return;
    *call_own_waits(&open->call) = (struct call_waits){
        off, off_time_less(off, open->callees_off), open->is_on_path ? call->waits.libcall : NULL};
    if (open->caller)
        off_time_add(&held->calls.items[open->caller - 1].callees_off, off);
}

static void pass_on_exit(struct cutter *cutter, struct track *track, struct held_track *held,
                         const struct call *call)
{
    struct held_call *open = &held->calls.items[held->calls.count - 1];
    struct call *shown = &open->call;

    shown->ending = ending_in_range(call, cutter->filter->to);
    shown->end = clip(cutter->filter, call->end);
    shown->total = kept_time(cutter->filter, held, open, call);
    shown->self = shown->total - open->callees;
    shown->disputed = open->is_on_path && ending_is_unseen(shown->ending)
                          ? disputed_in_range(cutter->filter, call)
                          : 0;
    settle_doubt(held, shown, call);
    shown->doubt.trimmed = shown->end - held->parked - open->began - shown->total;
    shown->has_doubt |= shown->doubt.trimmed != 0;
    settle_waits(held, open, call);
    if (open->caller)
        held->calls.items[open->caller - 1].callees += shown->total;
    if (open->caller && shown->disputed)
        call_take_dispute(&held->calls.items[open->caller - 1].call, shown->ending,
                          shown->disputed);
    if (!shown->recursive)
        forget_shown(cutter, track, shown->function);
    if (cutter->next->leave) {
        cutter->next->leave(cutter->next, track, shown);
        cutter->kept_any = true;
    }
}

/* What the caller needs to know of a call, whether or not that is shown. */
static void tell_caller(const struct filter *filter, struct held_track *held,
                        const struct call *call)
{
    const struct held_call *open = &held->calls.items[held->calls.count - 1];
    struct held_call *caller = &held->calls.items[held->calls.count - 2];
    struct legacy *legacy = legacy_of(held) - 1;

    if (open->is_hidden) {
        doubt_add(&legacy->hidden_doubt, call_doubt(call));
        doubt_add(&legacy->hidden_doubt, legacy[1].hidden_doubt);
    }
    if (caller->is_on_path)
        return;
    caller->leads_to_path |= open->is_on_path
                                 ? call->start < filter->to && reaches_range(filter, call)
                                 : open->leads_to_path;
    legacy->path_time += kept_time(filter, held, open, call);
    off_time_add(&legacy->path_off, kept_off(held, open));
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct cutter *cutter = (struct cutter *)sink;
    struct held_track *held = hold_track(cutter, track);
    struct held_call *open = &held->calls.items[held->calls.count - 1];

    open->call.values = call->values;
    call_copy_piece(&open->call, call);
    if (open->is_chosen && (open->is_on_path || open->leads_to_path) &&
        has_kept_times(cutter->filter, call))
        show_open_calls(cutter, track, held);
    if (open->is_shown)
        pass_on_exit(cutter, track, held, call);
    if (held->calls.count > 1)
        open[-1].call.stalled += open->call.stalled;
    if (held->legacies.count > 1)
        tell_caller(cutter->filter, held, call);
    if (call->ending == CALL_MOVED)
        *ARRAY_PUSH(&cutter->moved) = *open;
    else
        cutter->kept_latest_task = open->is_chosen && open->began_on_path;
    held->calls.count--;
    held->legacies.count -= cutter->changes_paths;
    held->split_until = clip(cutter->filter, call->end) - held->parked;
    held->settled = MIN(held->settled, held->calls.count);
    if (!held->calls.count)
        release_latest_track(cutter);
}

static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    struct cutter *cutter = (struct cutter *)sink;
    struct held_track *held = find_track(cutter, track);
    const uint64_t length = clip(cutter->filter, end) - clip(cutter->filter, start);

    if (held)
        held->parked += length;
    if (held && reason == WAIT_STALLED)
        held->calls.items[held->calls.count - 1].call.stalled += length;
}

/* Whether it is a chosen thread, inside a chosen function. */
static bool is_in_chosen(struct cutter *cutter, const struct track *track)
{
    const struct held_track *held = find_track(cutter, track);

    return thread_choice_has(&cutter->threads, track->thread) && is_on_path(cutter, held) &&
           (!cutter->filter->under ||
            (held && held->calls.items[held->calls.count - 1].level != FILTER_OUTSIDE));
}

/* The innermost call that the sink knows of, once it has been told of all that are sure to stay. */
static const struct call *show_innermost(struct cutter *cutter, struct track *track)
{
    struct held_track *held = find_track(cutter, track);

    if (!held)
        return NULL;
    if (!cutter->filter->min_time)
        show_open_calls(cutter, track, held);
    if (!held->settled)
        return NULL;

    const struct held_call *open = &held->calls.items[held->settled - 1];

    if (open->is_shown)
        return &open->call;
    return open->caller ? &held->calls.items[open->caller - 1].call : NULL;
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct cutter *cutter = (struct cutter *)sink;
    struct held_track *held = find_track(cutter, track);
    struct off_stretch kept = {stretch->state, clip(cutter->filter, stretch->start),
                               clip(cutter->filter, stretch->end)};

    (void)call;
    if (held) {
        /* A stretch may have been placed over a stall, so that less of it fits in the range. */
        kept.start = MIN(MAX(kept.start, held->split_until + held->parked), kept.end);
        held->split_until = MAX(held->split_until + held->parked, kept.end) - held->parked;
        off_time_add(&held->off, off_time_of(kept.state, kept.end - kept.start));
    }
    if (!cutter->next->go_off || kept.start == kept.end ||
        stretch->end - stretch->start < cutter->filter->min_time || !is_in_chosen(cutter, track))
        return;
    /* The calls around a stretch are at least as long as it is. */
    if (held)
        show_open_calls(cutter, track, held);
    cutter->next->go_off(cutter->next, track, show_innermost(cutter, track), &kept);
}

static void note(struct call_sink *sink, struct track *track, const struct call *call,
                 const struct call_note *note)
{
    struct cutter *cutter = (struct cutter *)sink;

    (void)call;
    if (is_in_range(cutter->filter, note->time) && is_in_chosen(cutter, track))
        cutter->next->note(cutter->next, track, show_innermost(cutter, track), note);
}

/* A span is kept whole or not at all, by its beginning. Pauses stay, to explain their gaps. */
static bool keeps_annotation(struct cutter *cutter, const struct annotation *annotation)
{
    const enum annotation_kind kind = annotation->kind;
    const bool is_timely =
        is_in_range(cutter->filter, kind == ANNOTATION_SPAN ? annotation->start : annotation->time);

    if (kind == ANNOTATION_PAUSE || kind == ANNOTATION_RESUME || kind == ANNOTATION_NO_RESUME)
        return true;
    if (kind == ANNOTATION_JIT)
        return is_timely;
    if (kind <= ANNOTATION_NO_END && hides(cutter, annotation->function))
        return false;
    if (kind <= ANNOTATION_END &&
        cutter->functions->all.items[annotation->function].kind == FUNCTION_TASK)
        return is_timely && cutter->kept_latest_task;
    if (annotation->span && kind != ANNOTATION_BEGIN && kind != ANNOTATION_SPAN)
        return keymap_get(&cutter->kept_spans, annotation->span);
    return is_timely && is_in_chosen(cutter, annotation->running);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct cutter *cutter = (struct cutter *)sink;

    if (!keeps_annotation(cutter, annotation))
        return;
    if (annotation->span && annotation->kind == ANNOTATION_BEGIN)
        keymap_put(&cutter->kept_spans, annotation->span, 1);
    if (annotation->span &&
        (annotation->kind == ANNOTATION_END || annotation->kind == ANNOTATION_NO_END))
        keymap_remove(&cutter->kept_spans, annotation->span);

    struct held_track *held = annotation->running ? find_track(cutter, annotation->running) : NULL;

    /* The calls that were open at --from come before what happens in them. */
    if (held && is_on_path(cutter, held) && !cutter->filter->min_time &&
        annotation->time > cutter->filter->from)
        show_open_calls(cutter, annotation->running, held);
    cutter->kept_any |= annotation->function != FUNCTION_UNKNOWN || annotation->jit;
    cutter->next->annotate(cutter->next, annotation);
}

/* The reader of profiles has cut the paths down. */
static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct cutter *cutter = (struct cutter *)sink;

    cutter->kept_any = true;
    return cutter->next->add_path(cutter->next, path);
}

static void add_durations(struct call_sink *sink, uint32_t function, uint64_t ns, uint64_t count)
{
    struct call_sink *next = ((struct cutter *)sink)->next;

    next->add_durations(next, function, ns, count);
}

struct call_sink *cutter_start(const struct filter *filter, const struct functions *functions,
                               struct call_sink *sink)
{
    struct cutter *cutter = xalloc_zeroed(1, sizeof *cutter);

    *cutter = (struct cutter){
        .sink = {.enter = enter,
                 .leave = leave,
                 .park = park,
                 .go_off = go_off,
                 .note = sink->note ? note : NULL,
                 .annotate = sink->annotate ? annotate : NULL,
                 .add_path = sink->add_path ? add_path : NULL,
                 .add_durations = sink->add_durations ? add_durations : NULL,
                 .lists_tasks = sink->lists_tasks},
        .next = sink,
        .filter = filter,
        .functions = functions,
        .first_showers = xalloc_zeroed(functions->all.count, sizeof *cutter->first_showers),
        .changes_paths = filter_changes_paths(filter),
        .threads.list = filter->threads,
    };
    return &cutter->sink;
}

bool cutter_finish(struct call_sink *sink)
{
    struct cutter *cutter = (struct cutter *)sink;
    const bool kept_any = cutter->kept_any;

    for (size_t i = 0; i < cutter->tracks.count; i++) {
        free(cutter->tracks.items[i].calls.items);
        free(cutter->tracks.items[i].legacies.items);
    }
    free(cutter->tracks.items);
    free(cutter->spare_tracks.items);
    free(cutter->moved.items);
    keymap_free(&cutter->tracks_by_number);
    free(cutter->first_showers);
    keymap_free(&cutter->other_showers);
    keymap_free(&cutter->kept_spans);
    free(cutter);
    return kept_any;
}
