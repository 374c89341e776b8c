/* Writes each `Comparison` of page/call_data.js. They are the rows of `sledtrace slowest`, which
   takes a replay for each function, so only the few that the page lists first have them. */
#include "output/html/html_excess.h"

#include "analysis/slowest.h"
#include "output/html/html_fields.h"
#include "output/report/slowest_path.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MOST_FUNCTIONS = 10,
    MOST_PARTS = 5,
    PATH_BYTES = 1000,
    MOST_REPLAYED_CALLS = 20000000,
    MOST_PATHS = 50000 /* each takes several histograms */
};

struct candidate {
    uint32_t function;
    bool is_trigger;
    uint64_t excess;
};

static size_t count_affordable(const struct overview *report)
{
    uint64_t calls = 1;

    if (report->flame.is_cut || report->flame.paths.count > MOST_PATHS)
        return 0;
    for (size_t i = 0; i < report->traces->count; i++)
        if (trace_is_profile(&report->traces->all[i]))
            return 0;
    for (size_t i = 0; i < report->rows.count; i++)
        calls += report->rows.items[i].sums.calls;
    return MAX(1, MIN(MOST_FUNCTIONS, MOST_REPLAYED_CALLS / calls));
}

static int most_wanted_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->is_trigger != b->is_trigger)
        return a->is_trigger ? -1 : 1;
    if (a->excess != b->excess)
        return a->excess > b->excess ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

/* The functions that have a typical call. Returns how many. */
static size_t list_candidates(const struct outliers *outliers, struct candidate *candidates)
{
    size_t count = 0;

    for (size_t i = 0; i < outliers->chosen.count; i++) {
        struct outlier_set *set = outliers->chosen.items[i];
        const struct outlier *slowest = set->slowest;
        const uint64_t time = call_weight(&slowest->call) - slowest->idle;

        if (set->peers.count > slowest->is_whole)
            candidates[count++] =
                (struct candidate){slowest->call.function, set->is_trigger,
                                   time - MIN(time, histogram_percentile(&set->peers, 50))};
    }
    qsort(candidates, count, sizeof *candidates, most_wanted_first);
    return count;
}

static void write_part(struct shown_path path, const struct slow_part *part,
                       struct path_style *style, struct json *json)
{
    json_open_object(json, NULL);
    html_give_text(json, "path", shown_path_text(path, 0, style), PATH_BYTES);
    json_number(json, "excess", slow_part_excess(part));
    json_number(json, "self", part->self);
    json_number(json, "typicalSelf", part->typical_self);
    json_number(json, "calls", part->calls);
    json_number(json, "typicalCalls", part->typical_calls);
    json_number(json, "marks", part->marks);
    json_close_object(json);
}

static void write_comparison(const struct overview *report, const struct slowest *slowest,
                             const struct slow_call *slow, struct json *json)
{
    const size_t ranked = slow->preemption == PREEMPTED_ONLY ? 0 : slow->ranked;
    struct path_style style = {0};

    json_break(json, "\n");
    json_open_object(json, NULL);
    json_number(json, "row", overview_row_of(report, slow->call.function));
    json_number(json, "start", slow->call.start);
    json_number(json, "duration", slow->call.total);
    json_number(json, "typical", slow->median);
    json_number(json, "isUsual", slow->is_usual);
    json_number(json, "preemption", slow->preemption);
    json_open_array(json, "paths");
    for (size_t i = 0; i < MIN(ranked, MOST_PARTS); i++)
        write_part((struct shown_path){&report->traces->functions, &slowest->paths,
                                       &slow->sampled_paths, slow->parts.items[i].path},
                   &slow->parts.items[i], &style, json);
    json_close_array(json);
    json_number(json, "pathsLeftOut", ranked - MIN(ranked, MOST_PARTS));
    json_number(json, "hasSampled", style.has_sampled_sign);
    json_close_object(json);
    shortener_free(&style.names);
}

static void compare_function(const struct overview *report, uint32_t function, struct json *json)
{
    bool *chosen = xalloc_zeroed(report->traces->functions.all.count, sizeof *chosen);
    struct slowest slowest;

    chosen[function] = true;
    slowest_find_again(&slowest, report->traces, chosen, OUTLIERS_OF_FUNCTION);
    for (size_t i = 0; i < slowest.calls.count; i++) {
        const struct slow_call *slow = &slowest.calls.items[i];

        if (!slow->is_alone && slow->call.ending != CALL_UNENDED)
            write_comparison(report, &slowest, slow, json);
    }
    slowest_free(&slowest);
    free(chosen);
}

void html_write_comparisons(const struct overview *report, struct json *json)
{
    struct candidate candidates[OUTLIERS_MOST_FUNCTIONS];
    const size_t count = list_candidates(&report->outliers, candidates);
    const size_t most = count_affordable(report);

    json_break(json, "\n");
    json_open_array(json, "comparisons");
    for (size_t i = 0; i < MIN(count, most); i++)
        compare_function(report, candidates[i].function, json);
    json_close_array(json);
}
