/* Opens several traces, lines them up in time, and replays them into one sink. */
#include "lib/traces.h"

#include "lib/cli.h"
#include "lib/replay.h"

#include <stdlib.h>
#include <sys/param.h>

/* Keeping a few open lets them be read even if a new run moves them aside. */
#define KEPT_OPEN 64

static bool is_repeated(const struct traces *traces, const struct trace *trace)
{
    for (size_t i = 0; i < traces->count; i++)
        if (traces->all[i].inode == trace->inode && traces->all[i].device == trace->device)
            return true;
    return false;
}

void traces_open(struct traces *traces, char *const *paths, size_t count)
{
    *traces = (struct traces){.all = memory_allocate(count, sizeof *traces->all),
                              .origin_ns = UINT64_MAX};
    functions_init(&traces->functions);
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
}

void traces_refuse_profiles(const struct traces *traces, const char *what)
{
    for (size_t i = 0; i < traces->count; i++)
        if (trace_is_profile(&traces->all[i]))
            cli_fail("%s: is a profile, which has only totals; for %s, record with mode=trace or "
                     "mode=flight",
                     traces->all[i].path, what);
}

static void state_notices(struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        notices_print(&traces->all[i].notices, traces->all[i].path, traces->least_stated);
}

/* Snapshots of one recording can hold the same calls. */
static void warn_of_overlap(const struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++) {
        const struct trace *later = &traces->all[i];

        for (size_t j = 0; j < i && later->header.mode == SLED_TRACE_MODE_FLIGHT; j++) {
            if (traces->all[j].header.pid == later->header.pid &&
                traces->all[j].header.start_ticks == later->header.start_ticks) {
                cli_warn("%s and %s are windows of one recording, so a call that both hold counts "
                         "twice; give one at a time",
                         traces->all[j].path, later->path);
                return;
            }
        }
    }
}

void traces_replay(struct traces *traces, struct call_sink *sink)
{
    if ((sink->enter || sink->leave) && !sink->add_path)
        traces_refuse_profiles(traces, "single calls");

    struct stack_context context = {
        .sink = sink,
        .openers = memory_allocate(traces->functions.all.count, sizeof *context.openers),
    };

    /* What is known comes first, in case the output's reader leaves early. */
    state_notices(traces);
    if (!traces->may_overlap)
        warn_of_overlap(traces);
    for (size_t i = 0; i < traces->count; i++)
        replay_trace(&traces->all[i], &context, traces->origin_ns);
    state_notices(traces);
    keymap_free(&context.other_openers);
    keymap_free(&context.innermost_tasks);
    free(context.lifted.items);
    free(context.openers);
}

void traces_close(struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        trace_close(&traces->all[i]);
    functions_free(&traces->functions);
    free(traces->all);
}
