/* Opens several traces, lines them up in time, and replays them into one sink. */
#include "replay/traces.h"

#include "read/open/trace_open.h"
#include "read/sled/span_search.h"
#include "read/thread_choice.h"
#include "read/trace_file.h"
#include "replay/cutter.h"
#include "replay/replay.h"
#include "replay/weaver.h"
#include "util/cli.h"
#include "util/progress.h"
#include "util/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* Keeping a few open lets them be read even if a new run moves them aside. */
#define KEPT_OPEN 64

CLI_PRINTF(2) static void caution(struct traces *traces, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = xalloc_format_list(format, arguments);
    va_end(arguments);
    cli_warn("%s", text);
    *ARRAY_PUSH(&traces->cautions) = text;
}

static bool is_repeated(const struct traces *traces, const struct trace *trace)
{
    for (size_t i = 0; i < traces->count; i++)
        if (traces->all[i].inode == trace->inode && traces->all[i].device == trace->device)
            return true;
    return false;
}

static uint64_t size_of_files(char *const *paths, size_t count)
{
    struct stat status;
    uint64_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += stat(paths[i], &status) == 0 ? (uint64_t)status.st_size : 0;
    return size;
}

void traces_open(struct traces *traces, char *const *paths, size_t count)
{
    *traces = (struct traces){.all = xalloc_zeroed(count, sizeof *traces->all),
                              .filter = FILTER_KEEPING_ALL,
                              .origin_ns = UINT64_MAX};
    functions_init(&traces->functions);
    progress_start("opening", size_of_files(paths, count));
    for (size_t i = 0; i < count; i++) {
        struct trace *trace = &traces->all[traces->count];

        trace_open(trace, paths[i], &traces->functions);
        if (is_repeated(traces, trace)) {
            trace_close(trace);
            continue;
        }
        if (++traces->count > KEPT_OPEN)
            trace_rest(trace);
        traces->origin_ns = MIN(traces->origin_ns, trace->start_ns);
    }
    progress_finish();
}

void traces_open_operands(struct traces *traces, char *const *operands, size_t count,
                          enum folder_taking taking)
{
    struct trace_paths paths = {0};

    for (size_t i = 0; i < count; i++) {
        if (trace_folder_is(operands[i]))
            trace_folder_list(&paths, operands[i], taking);
        else
            *ARRAY_PUSH(&paths.all) = operands[i];
    }
    traces_open(traces, paths.all.items, paths.all.count);
    traces->strings = paths.strings;
    free(paths.all.items);
}

void traces_refuse_profiles(const struct traces *traces, const char *what)
{
    for (size_t i = 0; i < traces->count; i++)
        if (trace_is_profile(&traces->all[i]))
            cli_fail("%s: is a profile, which has only totals; for %s, record with mode=trace or "
                     "mode=flight",
                     traces->all[i].path, what);
}

/* The first that has waits, or that has none; or NULL. */
static const struct trace *find_by_waits(const struct traces *traces, bool has_waits)
{
    for (size_t i = 0; i < traces->count; i++)
        if (trace_has_waits(&traces->all[i]) == has_waits)
            return &traces->all[i];
    return NULL;
}

bool traces_can_split(struct traces *traces)
{
    const struct trace *with = find_by_waits(traces, true), *without = find_by_waits(traces, false);

    if (with && without)
        caution(traces,
                "%s was recorded with waits=1 and %s without, so times are not split into running, "
                "waiting and preempted; give only traces that have waits",
                with->path, without->path);
    return with && !without;
}

void traces_require_waits(const struct traces *traces, const char *what)
{
    const struct trace *without = find_by_waits(traces, false);

    if (without)
        cli_fail("%s: does not tell running from waiting; for %s, record with waits=1",
                 without->path, what);
}

bool traces_have_values(const struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        if (trace_has_values(&traces->all[i]))
            return true;
    return false;
}

bool traces_follow_pointers(const struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        if (value_plans_follow_pointers(&traces->all[i].values))
            return true;
    return false;
}

static void choose_functions(struct traces *traces)
{
    if (!filter_cuts(&traces->filter))
        return;
    filter_choose(&traces->filter, &traces->functions);
    traces->asked = traces->filter;
}

void traces_cut_down(struct traces *traces, const struct filter *filter)
{
    bool has_samples = false;

    traces->filter = *filter;
    if (filter_needs_calls(filter))
        traces_refuse_profiles(traces, "--thread, --from, --to or --min-time");
    if (filter->threads)
        thread_choice_check(filter->threads, traces->all, traces->count);
    for (size_t i = 0; i < traces->count; i++)
        has_samples |= traces->all[i].objects.count != 0;
    /* A glob may mean a function that only weaving will find. */
    if (!has_samples)
        choose_functions(traces);
}

void traces_state_filter(struct traces *traces)
{
    bool has_profile = false;

    if (!filter_changes_paths(&traces->filter))
        return;
    for (struct trace *trace = traces->all; trace < traces->all + traces->count; trace++) {
        char *title = filter_title(&traces->filter, trace->name);

        trace->title = string_pool_add(&traces->strings, title, strlen(title));
        free(title);
        has_profile |= trace_is_profile(trace);
    }

    char *text = filter_describe_paths(&traces->filter, has_profile);

    cli_warn("note: %s", text);
    *ARRAY_PUSH(&traces->cautions) = text;
}

static void warn_of_nothing_left(const struct traces *traces)
{
    char text[TABLE_CELL_SIZE];
    const uint64_t end = traces_duration(traces);

    if (traces->filter.from && traces->filter.from >= end)
        cli_warn("nothing is left after cutting down: --from is past the end, which is at %s",
                 table_format_time(text, end));
    else
        cli_warn("nothing is left after cutting down; widen the options, or leave one out");
}

/* CLOCK_MONOTONIC starts afresh at each boot of each machine. */
static void warn_of_other_boots(struct traces *traces)
{
    const struct trace *first = NULL;

    for (size_t i = 0; i < traces->count; i++) {
        const struct trace *trace = &traces->all[i];

        if (!*trace->header.boot)
            continue;
        first = first ? first : trace;
        if (memcmp(first->header.boot, trace->header.boot, sizeof trace->header.boot) != 0) {
            caution(traces,
                    "%s and %s are from different boots or machines, so their durations hold "
                    "but their times cannot be compared; for a timeline, give one at a time",
                    first->path, trace->path);
            return;
        }
    }
}

static void warn_of_two_tracers(struct traces *traces)
{
    for (size_t i = 1; i < traces->count; i++) {
        if (traces->all[i].reader != traces->all[0].reader) {
            caution(traces,
                    "%s and %s are on different clocks, XRay's and Sled's, so their durations hold "
                    "but their times cannot be compared; for a timeline, give one at a time",
                    traces->all[0].path, traces->all[i].path);
            return;
        }
    }
}

static uint64_t total_size(const struct traces *traces)
{
    uint64_t size = 0;

    for (size_t i = 0; i < traces->count; i++)
        size += traces->all[i].size;
    return size;
}

bool traces_may_have_overlapped(const struct traces *traces)
{
    bool may = false;

    progress_start("looking for spans", total_size(traces));
    for (size_t i = 0; i < traces->count && !may; i++) {
        may = trace_may_have_overlapped(&traces->all[i]);
        if (i >= KEPT_OPEN)
            trace_rest(&traces->all[i]);
    }
    progress_finish();
    return may;
}

/* Sixteen snapshots would otherwise bury the answer under the same few lines. */
static void state_notices(struct traces *traces)
{
    struct trace *const end = traces->all + traces->count;

    for (struct trace *trace = traces->all; trace < end; trace++) {
        for (struct trace *later = trace + 1; later < end; later++)
            if (trace_headers_share_a_ring(&trace->header, &later->header))
                notices_share(&trace->notices, &later->notices);
        notices_print(&trace->notices, trace->path, traces->least_stated);
    }
}

/* Snapshots of one recording can hold the same calls. */
static void warn_of_overlap(struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++) {
        const struct trace *later = &traces->all[i];

        for (size_t j = 0; j < i && trace_is_flight(later); j++) {
            if (trace_headers_share_a_ring(&traces->all[j].header, &later->header)) {
                caution(traces,
                        "%s and %s are windows of one recording, so a call that both hold counts "
                        "twice; give one at a time",
                        traces->all[j].path, later->path);
                return;
            }
        }
    }
}

static void warn_of_packed_copy(struct traces *traces)
{
    const struct trace *const end = traces->all + traces->count;

    for (const struct trace *packed = traces->all; packed < end; packed++) {
        for (const struct trace *plain = traces->all; trace_is_packed(packed) && plain < end;
             plain++) {
            if (!trace_is_packed(plain) &&
                trace_headers_are_alike(&packed->header, &plain->header)) {
                caution(traces,
                        "%s is a packed copy of %s, so every call counts twice; give only one",
                        packed->path, plain->path);
                return;
            }
        }
    }
}

/* Returns false if cutting down left nothing. */
static bool replay_all(struct traces *traces, struct call_sink *sink)
{
    choose_functions(traces);

    const bool cuts = filter_cuts(&traces->filter);
    struct call_sink *cut = cuts ? cutter_start(&traces->filter, &traces->functions, sink) : sink;
    struct call_stack_context context = {
        .sink = traces->samples
                    ? weaver_start(traces->samples, &traces->functions, traces->origin_ns, cut)
                    : cut,
        .filter = &traces->filter,
        .functions = &traces->functions,
        /* The weaver learns from earlier calls too. */
        .wanted_from = traces->samples ? 0 : traces->filter.from,
        .openers = xalloc_zeroed(traces->functions.all.count, sizeof *context.openers),
    };

    progress_start("reading", total_size(traces));
    for (size_t i = 0; i < traces->count; i++)
        replay_trace(&traces->all[i], &context, traces->origin_ns);
    progress_finish();
    keymap_free(&context.other_openers);
    keymap_free(&context.innermost_tasks);
    free(context.lifted.items);
    free(context.openers);
    if (traces->samples)
        weaver_finish(context.sink);
    return !cuts || cutter_finish(cut);
}

void traces_replay(struct traces *traces, struct call_sink *sink)
{
    if ((sink->enter || sink->leave) && !sink->add_path)
        traces_refuse_profiles(traces, "single calls");

    /* What is known comes first, in case the output's reader leaves early. */
    state_notices(traces);
    if (!traces->may_overlap)
        warn_of_overlap(traces);
    if (sink->enter || sink->leave || sink->annotate)
        warn_of_packed_copy(traces);
    warn_of_other_boots(traces);
    warn_of_two_tracers(traces);

    const bool has_calls = replay_all(traces, sink);

    state_notices(traces);
    if (!has_calls)
        warn_of_nothing_left(traces);
}

/* How far a thread's tasks are followed depends on its counts. */
static void forget_counts(struct trace *trace)
{
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct trace_thread *thread = &trace->threads.items[i];

        thread->events = thread->calls = thread->moves = thread->stalls = thread->stalled_ns = 0;
    }
    trace->pauses = trace->paused_ns = trace->ignored_threads = trace->profiled_calls = 0;
}

void traces_replay_again(struct traces *traces, struct call_sink *sink)
{
    struct notices *stated = xalloc_zeroed(traces->count, sizeof *stated);

    for (size_t i = 0; i < traces->count; i++) {
        stated[i] = traces->all[i].notices;
        traces->all[i].notices = (struct notices){0};
        forget_counts(&traces->all[i]);
    }
    replay_all(traces, sink);
    for (size_t i = 0; i < traces->count; i++) {
        notices_free(&traces->all[i].notices);
        traces->all[i].notices = stated[i];
    }
    free(stated);
}

static void plan_samples(struct traces *traces, struct trace *trace, struct sample_names *names)
{
    struct traces alone = {trace, 1, traces->functions, FILTER_KEEPING_ALL,
                           .origin_ns = traces->origin_ns};
    struct sightings sightings;

    sightings_init(&sightings, trace, traces->origin_ns);
    traces_replay_again(&alone, &sightings.sink);
    forget_counts(trace);
    sample_plan_add(traces->samples, &sightings, names, &traces->functions);
    sightings_free(&sightings);
}

static bool has_drops(const struct trace *trace)
{
    for (size_t i = 0; i < trace->patchings.count; i++)
        if (trace->patchings.items[i].by_budget)
            return true;
    return false;
}

void traces_weave_samples(struct traces *traces)
{
    struct sample_names *names = sample_names_open(&traces->functions);

    for (struct trace *trace = traces->all; trace < traces->all + traces->count; trace++) {
        if (trace_is_profile(trace) || !(trace->objects.count || has_drops(trace)))
            continue;
        if (!traces->samples)
            traces->samples = xalloc_zeroed(1, sizeof *traces->samples);
        if (trace->objects.count)
            plan_samples(traces, trace, names);
    }
    sample_names_close(names);
    choose_functions(traces);
}

void traces_close(struct traces *traces)
{
    if (traces->samples)
        sample_plan_free(traces->samples);
    free(traces->samples);
    for (size_t i = 0; i < traces->count; i++)
        trace_close(&traces->all[i]);
    for (size_t i = 0; i < traces->cautions.count; i++)
        free(traces->cautions.items[i]);
    free(traces->cautions.items);
    functions_free(&traces->functions);
    filter_free(&traces->filter);
    string_pool_free(&traces->strings);
    free(traces->all);
    progress_forget();
}

uint64_t traces_duration(const struct traces *traces)
{
    uint64_t end = traces->origin_ns;

    for (size_t i = 0; i < traces->count; i++)
        end = MAX(end, traces->all[i].end_ns);
    return end - traces->origin_ns;
}

uint64_t traces_call_cost(const struct traces *traces)
{
    uint64_t most = 0;

    for (size_t i = 0; i < traces->count; i++)
        most = MAX(most, trace_duration_ns(&traces->all[i], traces->all[i].header.call_ticks));
    return most;
}
