/* Pairs the functions of two sets of traces. */
#include "analysis/diff.h"

#include "replay/call_marks.h"
#include "util/cli.h"

#include <stdlib.h>
#include <string.h>

const char *const diff_measure_names[DIFF_MEASURES] = {"total", "self", "mean",
                                                       "p50",   "p90",  "p99"};

/* The functions of one name are added up as one, so that f calling f.part.0 is timed once. */
static void add_side(struct diff *diff, enum diff_side side)
{
    struct functions *functions = &diff->traces[side].functions;
    uint32_t *stand_ins = xalloc_zeroed(functions->all.count, sizeof *stand_ins);
    struct tally *tally = &diff->tallies[side];
    struct keymap firsts = {0};

    for (uint32_t i = FUNCTION_OTHER_PATHS + 1; i < functions->all.count; i++) {
        const uint32_t name = namesakes_number(&diff->names, functions, i);

        if (!(stand_ins[i] = keymap_get(&firsts, name)))
            keymap_put(&firsts, name, stand_ins[i] = i);
    }
    while (diff->rows.count < diff->names.all.count) {
        const char *name = diff->names.all.items[diff->rows.count].name;

        *ARRAY_PUSH(&diff->rows) = (struct diff_row){.name = name};
    }
    tally_build(tally, &diff->traces[side], &(struct tally_grouping){.stand_ins = stand_ins});
    for (size_t i = 0; i < tally->rows.count; i++) {
        struct tally_row *row = &tally->rows.items[i];

        if (row->function != FUNCTION_UNKNOWN)
            diff->rows.items[namesakes_number(&diff->names, functions, row->function)].sides[side] =
                row;
    }
    keymap_free(&firsts);
    free(stand_ins);
}

static uint64_t value_of(struct tally_row *row, enum diff_measure measure)
{
    if (!row)
        return TABLE_NO_TIME;
    if (measure <= DIFF_SELF)
        return measure == DIFF_TOTAL ? row->total : row->self;
    if (measure == DIFF_MEAN)
        return row->calls ? row->total / row->calls : TABLE_NO_TIME;
    if (!row->durations.count)
        return TABLE_NO_TIME;
    return histogram_percentile(&row->durations, measure == DIFF_P50   ? 50
                                                 : measure == DIFF_P90 ? 90
                                                                       : 99);
}

/* The part of value_of that was not spent running. */
static struct off_time off_of(const struct tally_row *row, enum diff_measure measure)
{
    if (measure <= DIFF_SELF)
        return measure == DIFF_TOTAL ? row->off : row->self_off;
    if (measure != DIFF_MEAN || !row->calls)
        return (struct off_time){0};
    return (struct off_time){row->off.waiting / row->calls, row->off.preempted / row->calls,
                             row->off.unknown / row->calls};
}

/* The marks that make a time of these traces a bound. A call that is open as its process exits
   ends there; and what a fork, a pause or --from and --to leave out is not asked about. */
static uint32_t bounding_marks(const struct traces *traces, enum diff_measure measure)
{
    uint32_t marks = 1U << CALL_LAPSED | 1U << CALL_JUMPED | 1U << CALL_CUT | 1U << CALL_UNPATCHED;

    for (size_t i = 0; i < traces->count; i++) {
        if (traces->all[i].header.ending != SLED_ENDING_EXIT)
            marks |= 1U << CALL_UNFINISHED;
        if (trace_is_flight(&traces->all[i]) && measure <= DIFF_MEAN)
            marks |= MARK_INHERITED;
    }
    return marks | (measure == DIFF_SELF ? MARKS_OF_SELF_BOUNDS : 0);
}

/* A rare exception should not keep a function from ever being judged. */
static bool is_bound(const struct tally_row *sums, uint32_t marks, uint64_t time)
{
    return sums->marks & marks || doubt_is_material(sums->unwinding, time);
}

static void measure_row(struct diff_row *row, enum diff_measure measure,
                        const uint32_t bounding[DIFF_SIDES])
{
    row->is_comparable = true;
    for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
        row->values[side] = value_of(row->sides[side], measure);
        row->marks |= row->sides[side] ? row->sides[side]->marks : 0;
        row->is_comparable &= row->values[side] != TABLE_NO_TIME;
        if (!row->sides[side])
            continue;
        row->off[side] = off_of(row->sides[side], measure);
        row->is_bound |=
            is_bound(row->sides[side], bounding[side],
                     measure == DIFF_MEAN ? row->sides[side]->total : row->values[side]);
    }
    row->is_bound &= row->sides[DIFF_OLD] && row->sides[DIFF_NEW];
    row->is_comparable &= !row->is_bound && !(row->marks & (MARK_PARTIAL | 1U << CALL_LOST));
    /* A body that only one side shares has the calls of other functions on that side alone. */
    if (row->is_comparable &&
        (row->sides[DIFF_OLD]->marks ^ row->sides[DIFF_NEW]->marks) & MARK_SHARED)
        row->is_comparable = false;
}

static int most_grown_first(const void *left, const void *right)
{
    const struct diff_row *a = left, *b = right;
    const int64_t first = diff_self_change(a), second = diff_self_change(b);

    return first != second ? (first < second) - (first > second) : strcmp(a->name, b->name);
}

static void warn_of_unlike_sides(const struct diff *diff)
{
    const struct traces *old = &diff->traces[DIFF_OLD], *new = &diff->traces[DIFF_NEW];

    if (old->all->header.mode != new->all->header.mode)
        cli_warn("%s and %s were recorded in different modes, whose costs differ; short functions "
                 "will seem to have changed",
                 old->all->path, new->all->path);
    if (old->count != new->count && diff->measure <= DIFF_SELF)
        cli_warn("comparing the sum of %zu old and of %zu new traces; unless both did the same "
                 "work, use --measure=mean",
                 old->count, new->count);
}

static bool can_split(struct diff *diff)
{
    const bool old = traces_can_split(&diff->traces[DIFF_OLD]);
    const bool new = traces_can_split(&diff->traces[DIFF_NEW]);

    if (old != new)
        cli_warn(
            "only the %s side was recorded with waits=1, so changes are not split into running "
            "and waiting, and time in libc's blocking calls is self time only on the other; "
            "record both alike",
            old ? "old" : "new");
    return old && new && diff->measure <= DIFF_MEAN;
}

void diff_compare(struct diff *diff)
{
    const uint32_t bounding[DIFF_SIDES] = {bounding_marks(&diff->traces[DIFF_OLD], diff->measure),
                                           bounding_marks(&diff->traces[DIFF_NEW], diff->measure)};
    size_t count = 0;

    add_side(diff, DIFF_OLD);
    add_side(diff, DIFF_NEW);
    warn_of_unlike_sides(diff);
    diff->has_split = can_split(diff);
    for (size_t i = 0; i < diff->rows.count; i++) {
        struct diff_row *row = &diff->rows.items[i];

        measure_row(row, diff->measure, bounding);
        if (row->sides[DIFF_OLD] || row->sides[DIFF_NEW])
            diff->rows.items[count++] = *row;
    }
    diff->rows.count = count;
    if (count)
        qsort(diff->rows.items, count, sizeof *diff->rows.items, most_grown_first);
}

void diff_free(struct diff *diff)
{
    for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
        tally_free(&diff->tallies[side]);
        traces_close(&diff->traces[side]);
    }
    namesakes_free(&diff->names);
    free(diff->rows.items);
}
