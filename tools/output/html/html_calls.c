/* Writes each `SlowCall` of page/call_data.js that there is room for. */
#include "output/html/html_calls.h"

#include "analysis/slow_sums.h"
#include "output/html/html_fields.h"
#include "output/html/html_timeline.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_BYTES = 4500000
};

static uint32_t part_marks(const struct slow_part *part)
{
    return part->marks | doubt_marks(part->doubt, part->self);
}

/* By its time in this call: a function that is cheap as a rule may be what made it slow. */
static bool is_mostly_tracing(const struct traces *traces, uint32_t function,
                              const struct slow_part *part)
{
    const struct tally_row sums = {.function = function, .calls = part->calls, .self = part->self};

    return function < TIMELINE_FIRST_GAP &&
           tally_is_mostly_tracing(&sums, &traces->functions, traces_call_cost(traces));
}

static void write_part(const struct overview *report, uint32_t function,
                       const struct slow_part *part, struct json *json)
{
    json_open_array(json, NULL);
    html_write_callee(report, NULL, function, json);
    json_number(json, NULL, part->calls);
    json_number(json, NULL, part->self);
    json_number(json, NULL, part_marks(part));
    json_number(json, NULL, is_mostly_tracing(report->traces, function, part));
    html_write_off(report, NULL, part->off, json);
    json_close_array(json);
}

static void write_parts(const struct overview *report, const struct outlier *outlier,
                        struct json *json)
{
    json_open_array(json, "parts");
    for (size_t i = 0; i < outlier->parts.count; i++)
        write_part(report, outlier->parts.items[i].path, &outlier->parts.items[i], json);
    if (outlier->rest_count)
        write_part(report, TIMELINE_MIXED, &outlier->rest, json);
    json_close_array(json);
    json_number(json, "otherFunctions", outlier->rest_count);
}

static void write_waits(const struct overview *report, const struct outlier *outlier,
                        struct json *json)
{
    const struct slowest *waits = &report->outliers.waits;
    const struct slow_call *slow = outlier->waits ? &waits->calls.items[outlier->waits - 1] : NULL;

    json_open_array(json, "waits");
    for (size_t i = 0; slow && i < slow->ranked; i++) {
        const struct slow_part *part = &slow->parts.items[i];
        const struct shown_path path = {&report->traces->functions, &waits->paths,
                                        &slow->sampled_paths, part->path};

        html_write_wait((struct html_wait){path, &waits->activities, part->reasons, part->self,
                                           part->calls, &part->off, part_marks(part)},
                        json);
    }
    json_close_array(json);
}

static void write_peers(struct outlier_set *set, const struct outlier *outlier, struct json *json)
{
    json_number(json, "peers", set->peers.count);
    if (set->peers.count > outlier->is_whole)
        json_number(json, "typical", histogram_percentile(&set->peers, 50));
    json_string(json, "typicalBound",
                marks_bound_text(set->peer_marks & (uint32_t)MARKS_OF_MERGED_CALLS));
    json_number(json, "isTrigger", set->is_trigger);
}

static void write_place(const struct overview *report, const struct outlier *outlier,
                        struct json *json)
{
    html_write_text(json, "trace", basename(outlier->trace->path), HTML_LABEL_BYTES);
    json_number(json, "pid", outlier->trace->header.pid);
    html_write_thread("thread", outlier->thread, json);
    json_number(json, "depth", outlier->depth);
    json_open_array(json, "callers");
    for (size_t i = MIN(outlier->depth, OUTLIER_MOST_CALLERS); i--;)
        html_write_callee(report, NULL, outlier->callers[i], json);
    json_close_array(json);
}

static char *call_json(const struct overview *report, struct outlier_set *set,
                       const struct outlier *outlier)
{
    const struct call *call = &outlier->call;
    char argument[ARGUMENT_TEXT_SIZE];
    struct xalloc_stream stream;
    struct json *json = &(struct json){.output = xalloc_stream_open(&stream)};

    json_open_object(json, NULL);
    json_number(json, "row", overview_row_of(report, call->function));
    json_number(json, "start", call->start);
    json_number(json, "length", call->end - call->start);
    json_number(json, "total", call->total);
    json_number(json, "duration", call_duration(call));
    json_string(json, "bound",
                call->ending == CALL_UNENDED ? "unknown" : marks_bound_text(call_marks(call)));
    json_number(json, "marks",
                call_marks(call) | function_marks(&report->traces->functions, call->function));
    json_string(json, "argument", argument_text(argument, call));
    json_number(json, "stalled", call->stalled);
    json_number(json, "idle", outlier->idle);
    html_write_off(report, "off", call_off(call), json);
    html_write_text(json, "detail", outlier->detail ? outlier->detail : "", HTML_LINE_BYTES);
    html_write_text(json, "values", outlier->values ? outlier->values : "", HTML_VALUES_BYTES);
    write_peers(set, outlier, json);
    write_place(report, outlier, json);
    write_parts(report, outlier, json);
    write_waits(report, outlier, json);
    html_write_timeline(report, &outlier->timeline, call->start, json);
    html_write_holders(report, outlier, json);
    json_close_object(json);
    return xalloc_stream_close(&stream);
}

/* Every function's slowest call goes before any function's second slowest. */
void html_write_calls(const struct overview *report, struct json *json)
{
    const struct outliers *outliers = &report->outliers;
    size_t left_out = 0;
    bool has_room = true;

    json_break(json, "\n");
    json_open_array(json, "slowCalls");
    for (uint32_t rank = 0; rank < OUTLIERS_OF_FUNCTION; rank++) {
        for (size_t i = 0; i < outliers->chosen.count; i++) {
            struct outlier_set *set = outliers->chosen.items[i];
            const struct outlier *outlier = &set->slowest[rank];

            if (rank >= set->count)
                continue;
            if (has_room && outlier->is_described)
                has_room = html_give_item(json, call_json(report, set, outlier), MOST_BYTES);
            left_out += !has_room || !outlier->is_described;
        }
    }
    json_close_array(json);
    json_number(json, "slowCallsLeftOut", left_out);
    json_number(json, "timedLeftOut", outliers->left_out);
}
