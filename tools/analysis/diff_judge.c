/* The check of `diff --fail-if-slower`. Whatever it could not judge, it says. */
#include "analysis/diff.h"

#include "util/cli.h"

#include <math.h>
#include <sys/param.h>

#define LEAST_DEFAULT_FLOOR_NS UINT64_C(1000000)
#define DEFAULT_FLOOR_PERCENT 1

/* The first of some rows, and how many they are. */
struct finding {
    const char *name;
    size_t count;
};

static void note(struct finding *finding, const struct diff_row *row)
{
    if (!finding->count++)
        finding->name = row->name;
}

static void state(const struct finding *finding, const char *what)
{
    if (finding->count > 1)
        cli_warn("%s: %s and %zu more", what, finding->name, finding->count - 1);
    else if (finding->count)
        cli_warn("%s: %s", what, finding->name);
}

static bool is_enough(const struct trace *trace, enum trace_state allowed)
{
    const enum trace_state found = notices_state(&trace->notices);

    if (found == TRACE_DAMAGED)
        cli_warn("%s: is damaged, so the check fails; record it again", trace->path);
    else if (found > allowed)
        cli_warn("%s: is %s, so the check fails; --allow=%s judges what it has", trace->path,
                 trace_state_name(found), trace_state_name(found));
    else if (allowed < TRACE_INCOMPLETE && (trace_is_flight(trace) || trace->header.min_ticks))
        cli_warn("%s: has only the %s calls, so the check fails; --allow=incomplete judges those",
                 trace->path, trace_is_flight(trace) ? "latest" : "longer");
    else if (allowed < TRACE_INCOMPLETE && trace->may_lack_short_calls)
        cli_warn("%s: may have only the longer calls, so the check fails; --allow=incomplete "
                 "judges what it has",
                 trace->path);
    else
        return true;
    return false;
}

static uint64_t default_floor(const struct tally *old)
{
    uint64_t traced = 0;

    for (size_t i = 0; i < old->rows.count; i++)
        traced += old->rows.items[i].self;
    return MAX(traced / 100 * DEFAULT_FLOOR_PERCENT, LEAST_DEFAULT_FLOOR_NS);
}

/* What its growth cost the new side. A percentile speaks only for the calls at or above it. */
static double time_lost(const struct diff_row *row, enum diff_measure measure)
{
    static const double percents[DIFF_MEASURES] = {
        [DIFF_MEAN] = 100, [DIFF_P50] = 50, [DIFF_P90] = 10, [DIFF_P99] = 1};
    const double calls = ceil((double)row->sides[DIFF_NEW]->calls * percents[measure] / 100);

    return (double)(row->values[DIFF_NEW] - row->values[DIFF_OLD]) * fmax(calls, 1);
}

static bool has_grown(const struct diff_row *row, uint64_t growth)
{
    const uint64_t old = row->values[DIFF_OLD], new = row->values[DIFF_NEW];

    return new > old && (double)(new - old) * 10000 > (double)old *(double)growth;
}

/* Whether a slowdown could show in it. A call that --to cuts short has the range's length, however
   slow it is; and spans have no self time, and stay when --min-time has taken every call. */
static bool is_telling(const struct diff *diff, const struct diff_row *row, enum diff_side side)
{
    const struct traces *traces = &diff->traces[side];
    const struct tally_row *sums = row->sides[side];

    if (!function_nests(&traces->functions.all.items[sums->function]))
        return diff->measure != DIFF_SELF && sums->durations.most >= traces->filter.min_time;
    return traces->filter.to == UINT64_MAX || sums->durations.count > sums->unfinished;
}

static void state_nothing_compared(const struct diff *diff, bool has_bounds)
{
    if (has_bounds && !filter_cuts(&diff->traces[DIFF_NEW].filter)) {
        cli_warn("no function can be compared, so the check fails; trace a caller whose end is "
                 "seen, or compile with -fno-optimize-sibling-calls");
        return;
    }
    cli_warn("no function can be compared, so the check fails; %s",
             filter_cuts(&diff->traces[DIFF_NEW].filter)
                 ? "cut down less, so that both sides keep a whole call of one function"
                 : "are both traces of one program?");
}

static bool judge_rows(struct diff *diff, uint64_t growth, uint64_t floor_ns)
{
    struct finding failed = {0}, negligible = {0}, unjudged = {0}, bounds = {0};
    char time[TABLE_CELL_SIZE], what[128];
    size_t compared = 0;

    for (size_t i = 0; i < diff->rows.count; i++) {
        struct diff_row *row = &diff->rows.items[i];

        compared += row->is_comparable && is_telling(diff, row, DIFF_OLD) &&
                    is_telling(diff, row, DIFF_NEW);
        if (row->is_comparable && has_grown(row, growth)) {
            row->fails = time_lost(row, diff->measure) >= (double)floor_ns;
            note(row->fails ? &failed : &negligible, row);
        } else if (row->is_bound) {
            note(&bounds, row);
        } else if (!row->is_comparable && row->sides[DIFF_NEW] &&
                   (row->sides[DIFF_OLD] || row->sides[DIFF_NEW]->total >= floor_ns)) {
            note(&unjudged, row);
        }
    }
    state(&unjudged, "not judged, being new or incomplete");
    state(&bounds, "not judged, having a time that is only a bound");
    snprintf(what, sizeof what, "slower, but by less than the floor of %s",
             table_format_time(time, floor_ns));
    state(&negligible, what);
    snprintf(what, sizeof what, "more than %.10g%% slower", (double)growth / 100);
    state(&failed, what);
    if (!compared && !failed.count)
        state_nothing_compared(diff, bounds.count);
    return compared && !failed.count;
}

bool diff_judge(struct diff *diff, const struct diff_check *check)
{
    const uint64_t floor_ns = check->floor_ns == TABLE_NO_TIME
                                  ? default_floor(&diff->tallies[DIFF_OLD])
                                  : check->floor_ns;
    bool passes = judge_rows(diff, check->growth, floor_ns);

    for (enum diff_side side = 0; side < DIFF_SIDES; side++)
        for (size_t i = 0; i < diff->traces[side].count; i++)
            passes &= is_enough(&diff->traces[side].all[i], check->allowed);
    return passes;
}
