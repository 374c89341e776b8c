/* The sink that fills a tally. Plain rows are indexed by function, which keeps them fast. */
#include "analysis/tally.h"

#include "analysis/open_counts.h"
#include "replay/annotation.h"
#include "replay/call_marks.h"

#include <stdlib.h>

/* A profile's paths are taken as the calls of a track of their own. */
#define PROFILE_TRACK UINT32_MAX

struct open_path {
    uint32_t tag, function, row;
};

struct adder {
    struct call_sink sink;
    struct tally *tally;
    const struct functions *functions;
    struct tally_grouping grouping;
    struct tally_row *plain_rows; /* one for each function, or NULL */

    /* From here on, rows are numbered from 1, and 0 is for a call that is left out. */
    struct keymap threads, groups, rows;
    struct open_counts open;
    ARRAY(struct open_path) paths;
    uint32_t path_count;
};

/* A call that was cut short took longer than its time, so its rank among the others is known only
   if it has outlasted all the whole ones. Then it counts, so that a hang shows in the maximum. */
static void add_duration(struct tally_row *row, uint64_t ns, bool is_cut)
{
    if (!is_cut)
        histogram_add(&row->durations, ns);
    else if (ns >= row->durations.most)
        *ARRAY_PUSH(&row->cut_durations) = ns;
}

void tally_close_row(struct tally_row *row)
{
    const uint64_t longest_whole = row->durations.most;

    for (size_t i = 0; i < row->cut_durations.count; i++) {
        if (row->cut_durations.items[i] >= longest_whole) {
            histogram_add(&row->durations, row->cut_durations.items[i]);
            row->unfinished++;
        }
    }
    free(row->cut_durations.items);
    row->cut_durations.items = NULL;
    row->cut_durations.count = row->cut_durations.capacity = 0;
}

/* Kept apart, so that the usual case needs no registers saved. */
__attribute__((noinline)) static void count_marked_call(struct tally_row *row,
                                                        const struct call *call, bool is_nested)
{
    row->marks |= call_lasting_marks(call) & ~(uint32_t)MARK_CONTINUED;
    row->unwinding += call->ending == CALL_UNWOUND ? call->disputed : 0;
    doubt_add(&row->doubt, call_doubt(call));
    row->calls += call_is_counted(call);
    if (!is_nested)
        off_time_add(&row->off, call_off(call));
    off_time_add(&row->self_off, call_self_off(call));
    if (call_has_duration(call))
        add_duration(row, call_duration(call), ending_is_early(call->ending));
}

inline void tally_add_call(struct tally_row *row, const struct call *call, bool is_nested)
{
    row->total += is_nested ? 0 : call->total;
    row->self += call->self;
    if (call->ending == CALL_RETURNED && !call->origin && !call->has_doubt && !call->has_waits) {
        row->calls++;
        histogram_add(&row->durations, call->total);
    } else {
        count_marked_call(row, call, is_nested);
    }
}

void tally_add_path(struct tally_row *row, const struct call_path *path, bool is_nested)
{
    row->calls += path->calls;
    row->total += is_nested ? 0 : path->total;
    row->self += path->self;
    if (!is_nested)
        off_time_add(&row->off, path->off);
    off_time_add(&row->self_off, path->self_off);
    row->marks |= path_marks(path);
    doubt_add(&row->doubt, path->doubt);
}

static uint32_t number_of(struct keymap *map, uint64_t key)
{
    uint32_t number = keymap_get(map, key);

    if (!number)
        keymap_put(map, key, number = (uint32_t)map->count + 1);
    return number;
}

static bool is_kept(const struct tally_grouping *grouping, uint32_t function, uint32_t caller)
{
    return (grouping->callers_of && grouping->callers_of[function]) ||
           (grouping->callees_of && caller != TALLY_NO_CALLER && grouping->callees_of[caller]);
}

static uint32_t find_row(struct adder *adder, const struct track *track, uint32_t function,
                         uint32_t caller)
{
    const struct tally_grouping *grouping = &adder->grouping;
    struct tally_row row = {.function =
                                grouping->stand_ins ? grouping->stand_ins[function] : function};
    uint32_t group = 0;

    if (adder->plain_rows)
        return function + 1;
    if (grouping->by_thread && track) {
        row.pid = track->trace->header.pid;
        row.thread = track->thread;
        group = number_of(&adder->threads, (uintptr_t)track->thread);
    }
    if (tally_is_by_caller(grouping)) {
        if (!is_kept(grouping, function, caller))
            return 0;
        row.caller = caller;
        group = number_of(&adder->groups, keymap_pair(group, caller));
    }

    const uint32_t number = number_of(&adder->rows, keymap_pair(group, row.function));

    if (number > adder->tally->rows.count) {
        *ARRAY_PUSH(&adder->tally->rows) = row;
        open_counts_add_row(&adder->open);
    }
    adder->tally->rows.items[number - 1].marks |= function_marks(adder->functions, function);
    return number;
}

static void leave_plain(struct call_sink *sink, struct track *track, const struct call *call)
{
    (void)track;
    tally_add_call(&((struct adder *)sink)->plain_rows[call->function], call, call->recursive);
}

static void pass_plain_leaf(struct call_sink *sink, uint32_t function, uint64_t total)
{
    struct tally_row *row = &((struct adder *)sink)->plain_rows[function];

    row->total += total;
    row->self += total;
    row->calls++;
    histogram_add(&row->durations, total);
}

static uint32_t add_plain_path(struct call_sink *sink, const struct call_path *path)
{
    if (path->function != FUNCTION_OTHER_PATHS)
        tally_add_path(&((struct adder *)sink)->plain_rows[path->function], path, path->recursive);
    return 0;
}

static void enter(struct call_sink *sink, struct track *track, struct call *call,
                  const struct call *caller)
{
    struct adder *adder = (struct adder *)sink;

    call->tag = find_row(adder, track, call->function, caller ? caller->function : TALLY_NO_CALLER);
    if (call->tag)
        open_counts_step(&adder->open, call->tag, track->number, 1);
}

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct adder *adder = (struct adder *)sink;

    if (call->tag)
        tally_add_call(&adder->tally->rows.items[call->tag - 1], call,
                       open_counts_step(&adder->open, call->tag, track->number, -1));
}

/* Paths come depth first. Returns the function of the path with that tag. */
static uint32_t return_to_path(struct adder *adder, uint32_t tag)
{
    for (; adder->paths.count; adder->paths.count--) {
        const struct open_path *path = &adder->paths.items[adder->paths.count - 1];

        if (path->tag == tag)
            return path->function;
        if (path->row)
            open_counts_step(&adder->open, path->row, PROFILE_TRACK, -1);
    }
    return TALLY_NO_CALLER;
}

static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct adder *adder = (struct adder *)sink;
    const uint32_t caller = return_to_path(adder, path->caller);
    const uint32_t row =
        path->function == FUNCTION_OTHER_PATHS ? 0 : find_row(adder, NULL, path->function, caller);

    if (row)
        tally_add_path(&adder->tally->rows.items[row - 1], path,
                       open_counts_step(&adder->open, row, PROFILE_TRACK, 1) > 1);
    *ARRAY_PUSH(&adder->paths) = (struct open_path){++adder->path_count, path->function, row};
    return adder->path_count;
}

static void add_durations(struct call_sink *sink, uint32_t function, uint64_t ns, uint64_t count)
{
    struct adder *adder = (struct adder *)sink;
    const uint32_t row = find_row(adder, NULL, function, TALLY_NO_CALLER);

    histogram_add_many(&adder->tally->rows.items[row - 1].durations, ns, count);
}

/* An event with no end is only an instant. */
bool tally_takes_span(const struct functions *functions, const struct annotation *annotation)
{
    if (annotation->kind == ANNOTATION_NO_END)
        return functions->all.items[annotation->function].kind != FUNCTION_EVENT;
    return annotation->kind == ANNOTATION_END || annotation->kind == ANNOTATION_SPAN;
}

/* Spans run beside calls, so they have no self time. */
void tally_add_span(struct tally_row *row, const struct annotation *annotation)
{
    row->calls++;
    row->total += annotation->end - annotation->start;
    row->marks |= annotation->kind == ANNOTATION_NO_END ? 1U << CALL_UNFINISHED : 0;
    add_duration(row, annotation->end - annotation->start, annotation->kind == ANNOTATION_NO_END);
}

static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    struct adder *adder = (struct adder *)sink;

    if (!tally_takes_span(adder->functions, annotation))
        return;

    const uint32_t number =
        find_row(adder, annotation->first_track ? annotation->first_track : annotation->track,
                 annotation->function, TALLY_NO_CALLER);

    tally_add_span(&adder->tally->rows.items[number - 1], annotation);
}

bool tally_settle_row(struct tally_row *row)
{
    tally_close_row(row);
    row->marks &= (uint32_t)MARKS_OF_MERGED_CALLS;
    row->marks |= doubt_marks(row->doubt, row->self);
    return tally_row_ran(row);
}

void tally_keep_what_ran(struct tally *tally)
{
    size_t count = 0;

    for (uint32_t i = 0; i < tally->rows.count; i++) {
        struct tally_row row = tally->rows.items[i];

        if (tally_settle_row(&row))
            tally->rows.items[count++] = row;
        else
            free(row.value);
    }
    tally->rows.count = count;
}

void tally_build(struct tally *tally, struct traces *traces, const struct tally_grouping *grouping)
{
    const bool by_caller = tally_is_by_caller(grouping);
    const bool is_plain = !grouping->by_thread && !grouping->stand_ins && !by_caller;
    struct adder adder = {
        .sink = {.enter = is_plain ? NULL : enter,
                 .leave = is_plain ? leave_plain : leave,
                 .pass_leaf = is_plain ? pass_plain_leaf : NULL,
                 .annotate = by_caller || grouping->omits_spans ? NULL : annotate,
                 .add_path = is_plain ? add_plain_path : add_path,
                 .add_durations = by_caller ? NULL : add_durations},
        .tally = tally,
        .functions = &traces->functions,
        .grouping = *grouping,
    };

    *tally = (struct tally){0};
    if (grouping->by_thread)
        traces_refuse_profiles(traces, "figures by thread");
    if (is_plain) {
        tally->rows.count = tally->rows.capacity = traces->functions.all.count;
        tally->rows.items = adder.plain_rows =
            xalloc_zeroed(tally->rows.count, sizeof *tally->rows.items);
    }
    traces_replay(traces, &adder.sink);
    for (uint32_t i = 0; is_plain && i < tally->rows.count; i++) {
        tally->rows.items[i].function = i;
        tally->rows.items[i].marks |= function_marks(adder.functions, i);
    }
    tally_keep_what_ran(tally);
    keymap_free(&adder.threads);
    keymap_free(&adder.groups);
    keymap_free(&adder.rows);
    open_counts_free(&adder.open);
    free(adder.paths.items);
}

void tally_free(struct tally *tally)
{
    for (size_t i = 0; i < tally->rows.count; i++) {
        histogram_free(&tally->rows.items[i].durations);
        free(tally->rows.items[i].value);
    }
    free(tally->rows.items);
}
