/* Replays a live profile, with its unsaved buffers and its open calls, into sums. */
#include "sledtrace/profile_reading.h"

#include "common/abi/profile.h"
#include "read/open/trace_open.h"
#include "replay/call_marks.h"
#include "replay/traces.h"
#include "util/progress.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct summer {
    struct call_sink sink;
    struct profile_reading *reading;
};

const struct sum *sums_find(const struct sums *sums, uint32_t function, uint32_t detail)
{
    static const struct sum nothing;
    const uint32_t place = keymap_get(&sums->places, keymap_pair(function, detail));

    return place ? &sums->all.items[place - 1] : &nothing;
}

static struct sum *sum_for(struct sums *sums, uint32_t function, uint32_t detail)
{
    const uint32_t place = keymap_get(&sums->places, keymap_pair(function, detail));

    if (place)
        return &sums->all.items[place - 1];
    *ARRAY_PUSH(&sums->all) = (struct sum){function, detail, .open_since = READING_NEVER};
    keymap_put(&sums->places, keymap_pair(function, detail), (uint32_t)sums->all.count);
    return &sums->all.items[sums->all.count - 1];
}

double profile_reading_duration(uint32_t bucket)
{
    const unsigned octave = bucket / SLED_PROFILE_BUCKETS, step = bucket % SLED_PROFILE_BUCKETS;

    return ((double)sled_profile_bucket_start(octave, step) +
            (double)(sled_profile_bucket_start(octave, step + 1) - 1)) /
           2;
}

/* The buckets are the runtime's own, so a call stays in its bucket when its buffer is saved. */
static void add_durations(struct call_sink *sink, uint32_t function, uint64_t ticks, uint64_t count)
{
    const unsigned octave = sled_profile_octave_of(ticks);

    sum_for(&((struct summer *)sink)->reading->durations, function,
            octave * SLED_PROFILE_BUCKETS + sled_profile_bucket_of(ticks, octave))
        ->calls += count;
}

/* A tag is a function plus 1, so that none becomes READING_NO_CALLER. */
static void add_to_sums(struct profile_reading *reading, const struct call_path *path)
{
    struct sum *whole = sum_for(&reading->functions, path->function, 0);
    struct sum *part = sum_for(&reading->callers, path->function, path->caller - 1);
    const uint64_t total = path->recursive ? 0 : path->total;

    whole->calls += path->calls;
    whole->total += total;
    whole->self += path->self;
    whole->disputed += path->doubt.missing;
    whole->marks |= path->has_lapsed ? 1U << CALL_LAPSED : 0;
    part->calls += path->calls;
    part->total += total;
    part->self += path->self;
}

static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct profile_reading *reading = ((struct summer *)sink)->reading;

    if (path->function != FUNCTION_OTHER_PATHS)
        add_to_sums(reading, path);
    reading->earlier_stacks += !path->caller && !path->calls;
    return path->function + 1;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    (void)sink, (void)track;
    call->tag = caller ? caller->function + 1 : 0;
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct profile_reading *reading = ((struct summer *)sink)->reading;
    const struct call_path path = {
        .function = call->function,
        .caller = call->tag,
        .recursive = call->recursive,
        .calls = !(call->origin & CALL_INHERITED) && call->ending != CALL_MOVED,
        .total = call->total,
        .self = call->self,
        .has_lapsed = call->ending == CALL_LAPSED || call->ending == CALL_MAYBE_OPEN,
        .doubt = call_doubt(call),
    };

    (void)track;
    add_to_sums(reading, &path);
    reading->earlier_stacks += !call->depth && !path.calls && !(call->origin & CALL_PROFILED);
    if (call->ending <= CALL_UNWOUND && call_has_duration(call))
        add_durations(sink, call->function, call_duration(call), 1);
    if (call->ending == CALL_UNFINISHED || call->ending == CALL_UNENDED) {
        struct sum *whole = sum_for(&reading->functions, call->function, 0);

        whole->open_since = MIN(whole->open_since, call->start);
    }
}

/* They come in order of time for each function. */
static void add_patchings(struct profile_reading *reading, const struct trace *trace)
{
    for (size_t i = 0; i < trace->patchings.count; i++) {
        const struct sled_trace_patching *patching = &trace->patchings.items[i];

        sum_for(&reading->functions, trace_function(trace, patching->id), 0)->unpatched_until =
            patching->patched ? trace_ns(trace, patching->ticks) : READING_NEVER;
    }
}

/* Makes the replay count ticks from the trace's start, where it would count nanoseconds. */
static void keep_ticks(struct trace *trace, struct profile_reading *reading)
{
    struct timebase *timebase = &trace->timebase;
    const struct sled_clock_point last = timebase->points.items[timebase->points.count - 1];
    const uint64_t start = trace->header.start_ticks, one = UINT64_C(1) << TIMEBASE_RATE_SHIFT;

    reading->ns_per_tick = (double)timebase->overall_rate / (double)one;
    reading->now_ns = trace->running ? trace->alive_ns : 0;
    if (trace->alive_ns) {
        const double since = (double)(trace->alive_ns - last.monotonic_ns) / reading->ns_per_tick;

        trace->alive_ns = MAX(last.ticks, start) - start + (uint64_t)MIN(since, 0x1p61);
    }
    timebase->points.items[0] = (struct sled_clock_point){start, 0};
    timebase->points.count = 1;
    timebase->overall_rate = one;
    trace->start_ns = 0;
}

/* Unpatched functions are told of row by row. */
static char *first_lack(const struct notices *notices)
{
    for (size_t i = 0; i < MIN(notices->counts[TRACE_INCOMPLETE], NOTICES_KEPT); i++)
        if (!strstr(notices->texts[TRACE_INCOMPLETE][i], "figures are partial"))
            return xalloc_string(notices->texts[TRACE_INCOMPLETE][i]);
    return NULL;
}

static void read_once(struct profile_reading *reading, const char *path,
                      struct functions *functions)
{
    struct summer summer = {
        {.enter = enter, .leave = leave, .add_path = add_path, .add_durations = add_durations},
        reading};
    struct trace trace;

    *reading = (struct profile_reading){0};
    trace_open(&trace, path, functions);
    keep_ticks(&trace, reading);

    struct traces traces = {.all = &trace,
                            .count = 1,
                            .functions = *functions,
                            .filter = FILTER_KEEPING_ALL,
                            .least_stated = TRACE_STATE_COUNT};

    traces_replay(&traces, &summer.sink);
    *functions = traces.functions;
    reading->now = trace.end_ns;
    for (size_t i = 0; i < trace.threads.count; i++)
        reading->threads += trace.threads.items[i].chunk_count != 0;
    reading->lack = first_lack(&trace.notices);
    add_patchings(reading, &trace);
    trace_close(&trace);
    progress_forget();
}

static uint64_t time_covered(const struct profile_reading *reading)
{
    uint64_t ticks = 0;

    for (size_t i = 0; i < reading->functions.all.count; i++)
        ticks += reading->functions.all.items[i].self;
    return ticks;
}

/* A buffer that is saved in the middle of a reading is in neither of its parts. For a slow thread
   that is seconds of calls, but it will not happen twice running. */
void profile_reading_take(struct profile_reading *reading, const char *path,
                          struct functions *functions)
{
    struct profile_reading both[2];

    read_once(&both[0], path, functions);
    read_once(&both[1], path, functions);

    const size_t fuller = time_covered(&both[1]) >= time_covered(&both[0]);

    *reading = both[fuller];
    profile_reading_free(&both[!fuller]);
}

static void free_sums(struct sums *sums)
{
    free(sums->all.items);
    keymap_free(&sums->places);
}

void profile_reading_free(struct profile_reading *reading)
{
    free(reading->lack);
    free_sums(&reading->functions);
    free_sums(&reading->callers);
    free_sums(&reading->durations);
    *reading = (struct profile_reading){0};
}
