/* Gives the time between a track's events to its innermost call, as far as it lies in a watched
   period. Paths are made only for such time, so memory does not grow with the rest of the trace. */
#include "analysis/activity_watch.h"

#include "replay/call_marks.h"
#include "replay/one_trace.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

enum key_kind {
    KEY_THREAD,
    KEY_OWN_STACK,
    KEY_FIBER,
};

/* The periods that apply to one track. */
struct watched {
    struct period_group of_thread, of_stack;
};

struct frame {
    uint32_t function;
    uint32_t path; /* 0 until it is needed */
};

/* A track that has open calls. The track's tag is its index, plus 1. */
struct open_track {
    ARRAY(struct frame) frames;
    uint64_t counted; /* its time has been given out up to here */
    const struct trace_thread *thread;
    struct watched watched;
};

struct watcher {
    struct call_sink sink;
    struct activity_watch *watch;
    const struct functions *functions;
    ARRAY(struct open_track) tracks;
    ARRAY(uint32_t) spare_tags;

    /* What the visitors below are about. */
    struct open_track *open;
    const struct off_stretch *stretch;
    const struct call *call;
    uint64_t call_number;
    bool is_watched_wait;
};

static uint64_t stack_key(const struct trace_thread *thread, uint32_t fiber)
{
    return fiber ? keymap_pair(KEY_FIBER, fiber) : keymap_pair(KEY_OWN_STACK, thread->id.thread);
}

void activity_watch_thread(struct activity_watch *watch, struct activity *activity,
                           struct period period)
{
    const struct trace_thread *thread = activity->thread;
    const struct period seen = {MIN(MAX(period.start, thread->first_ns), period.end), period.end};

    activity->time += period_length(period);
    if (activity->periods.count < ACTIVITY_KEPT_PERIODS)
        *ARRAY_PUSH(&activity->periods) = period;
    else
        activity->later_periods++;
    activity->unseen += period_length(period) - period_length(seen);
    period_index_add(&watch->periods, keymap_pair(KEY_THREAD, thread->id.thread), seen, activity);
}

void activity_watch_stack(struct activity_watch *watch, struct activity *activity, uint32_t fiber,
                          struct period period)
{
    activity->time += period_length(period);
    period_index_add(&watch->periods, stack_key(activity->thread, fiber), period, activity);
}

static struct watched watched_of(const struct activity_watch *watch,
                                 const struct trace_thread *thread, uint32_t fiber)
{
    return (struct watched){
        period_index_group(&watch->periods, keymap_pair(KEY_THREAD, thread->id.thread)),
        period_index_group(&watch->periods, stack_key(thread, fiber))};
}

static void visit_watched(const struct watched *watched, struct period period,
                          period_visitor *visit, void *context)
{
    if (watched->of_thread.count)
        period_group_visit(watched->of_thread, period, visit, context);
    if (watched->of_stack.count)
        period_group_visit(watched->of_stack, period, visit, context);
}

void activity_watch_visit(const struct activity_watch *watch, const struct lock_wait *wait,
                          struct period period, period_visitor *visit, void *context)
{
    const struct watched watched = watched_of(watch, wait->thread, wait->fiber);

    visit_watched(&watched, period, visit, context);
}

static uint32_t innermost_path(const struct watcher *watcher)
{
    struct path_tree *paths = &watcher->watch->activities->paths;
    struct frame *frames = watcher->open->frames.items;
    const size_t count = watcher->open->frames.count;
    size_t known = count;

    while (known && !frames[known - 1].path)
        known--;
    for (; known < count; known++) {
        const uint32_t caller = known ? frames[known - 1].path : 0;
        const uint32_t path = path_tree_find(paths, caller, frames[known].function);

        frames[known].path = path ? path : path_tree_add(paths, caller, frames[known].function);
    }
    return frames[count - 1].path;
}

static void add_time(void *context, void *activity, struct period overlap)
{
    const struct watcher *watcher = context;
    struct activity_part *part = activity_part_of(activity, innermost_path(watcher));

    part->time += period_length(overlap);
    if (watcher->stretch)
        off_time_add(&part->off, off_time_of(watcher->stretch->state, period_length(overlap)));
}

/* With no stretch, the thread ran. */
static void count_until(struct watcher *watcher, uint64_t time, const struct off_stretch *stretch)
{
    struct open_track *open = watcher->open;

    if (time <= open->counted)
        return;
    watcher->stretch = stretch;
    visit_watched(&open->watched, (struct period){open->counted, time}, add_time, watcher);
    open->counted = time;
}

static void watch_thread(struct watcher *watcher, const struct track *track)
{
    watcher->open->thread = track->thread;
    watcher->open->watched = watched_of(watcher->watch, track->thread, track->fiber);
}

/* Returns false if it has no open calls. */
static bool turn_to(struct watcher *watcher, const struct track *track)
{
    if (track->tag)
        watcher->open = &watcher->tracks.items[track->tag - 1];
    return track->tag;
}

static void begin_track(struct watcher *watcher, struct track *track, uint64_t now)
{
    if (watcher->spare_tags.count) {
        track->tag = watcher->spare_tags.items[--watcher->spare_tags.count];
    } else {
        *ARRAY_PUSH(&watcher->tracks) = (struct open_track){0};
        track->tag = (uint32_t)watcher->tracks.count;
    }
    turn_to(watcher, track);
    watcher->open->counted = now;
    watch_thread(watcher, track);
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct watcher *watcher = (struct watcher *)sink;

    (void)caller;
    if (turn_to(watcher, track))
        count_until(watcher, call->start, NULL);
    else
        begin_track(watcher, track, call->start);
    *ARRAY_PUSH(&watcher->open->frames) = (struct frame){call->function, 0};
}

/* That a wait to be woken timed out is told as its cause, and is no failure. */
static bool has_outcome(const struct libcall *libcall)
{
    const enum sled_lock_kind kind = libcall->lock.kind;

    if (kind && !lock_kind_is_held(kind) && libcall->error == ETIMEDOUT)
        return false;
    return libcall->descriptor >= 0 || libcall->error || libcall->target;
}

static void add_libcall(struct watcher *watcher, struct activity_part *part, struct period overlap,
                        bool is_new)
{
    const struct libcall *libcall = call_libcall(watcher->call);

    if (has_outcome(libcall))
        reasons_add_outcome(reasons_own(&part->reasons),
                            (struct outcome){libcall->descriptor, libcall->error, libcall->target,
                                             period_length(overlap), is_new});
    if (!libcall->lock.kind)
        return;
    overlap.start = MAX(overlap.start, libcall->lock.time);
    reasons_own(&part->reasons)->lock_time += period_length(overlap);
    watcher->is_watched_wait = true;
}

static void add_call(void *context, void *item, struct period overlap)
{
    struct watcher *watcher = context;
    struct activity *activity = item;
    const struct call *call = watcher->call;
    struct activity_part *part = activity_part_of(activity, innermost_path(watcher));
    const bool is_new = part->latest_call != watcher->call_number;

    if (call_libcall(call))
        add_libcall(watcher, part, overlap, is_new);
    if (!is_new)
        return;
    part->latest_call = watcher->call_number;
    part->calls += !(call->origin & (CALL_CONTINUED | CALL_SAMPLED));
    part->whole_self += call->self;
    doubt_add(&part->doubt, call_doubt(call));
    part->marks |= call_function_marks(watcher->functions, call);
    if (!(call->origin & CALL_SAMPLED))
        return;
    part->marks |= MARK_SAMPLED;
    keymap_put(&activity->sampled_paths, part->path, 1);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct watcher *watcher = (struct watcher *)sink;
    struct lock_wait wait;

    if (!turn_to(watcher, track))
        return;
    count_until(watcher, call->end, NULL);
    watcher->call = call;
    watcher->call_number++;
    watcher->is_watched_wait = false;
    visit_watched(&watcher->open->watched, (struct period){call->start, call->end}, add_call,
                  watcher);
    if (watcher->is_watched_wait && lock_wait_of(&wait, track, call)) {
        wait.tag = innermost_path(watcher);
        lock_waits_add(&watcher->watch->waits, &wait);
    }
    if (--watcher->open->frames.count)
        return;
    *ARRAY_PUSH(&watcher->spare_tags) = track->tag;
    track->tag = 0;
}

static void go_off(struct call_sink *sink, struct track *track, const struct call *call,
                   const struct off_stretch *stretch)
{
    struct watcher *watcher = (struct watcher *)sink;

    (void)call;
    if (!turn_to(watcher, track))
        return;
    count_until(watcher, stretch->start, NULL);
    count_until(watcher, stretch->end, stretch);
}

static void add_stall(void *context, void *activity, struct period overlap)
{
    (void)context;
    ((struct activity *)activity)->stalled += period_length(overlap);
}

/* A fiber that was parked may have been resumed by another thread. */
static void park(struct call_sink *sink, const struct track *track, uint64_t start, uint64_t end,
                 enum wait_reason reason)
{
    struct watcher *watcher = (struct watcher *)sink;

    if (!turn_to(watcher, track))
        return;

    struct open_track *open = watcher->open;

    count_until(watcher, start, NULL);
    if (reason == WAIT_STALLED)
        visit_watched(&open->watched, (struct period){open->counted, end}, add_stall, NULL);
    open->counted = MAX(open->counted, end);
    if (open->thread != track->thread)
        watch_thread(watcher, track);
}

void activity_watch_replay(struct activity_watch *watch, struct traces *traces,
                           const struct trace *trace)
{
    struct watcher watcher = {
        .sink = {.enter = enter, .leave = leave, .park = park, .go_off = go_off},
        .watch = watch,
        .functions = &traces->functions,
    };

    period_index_finish(&watch->periods);
    one_trace_replay(traces, trace, &watcher.sink);
    for (size_t i = 0; i < watcher.tracks.count; i++)
        free(watcher.tracks.items[i].frames.items);
    free(watcher.tracks.items);
    free(watcher.spare_tags.items);
}

void activity_watch_free(struct activity_watch *watch)
{
    period_index_free(&watch->periods);
    free(watch->waits.items);
}
