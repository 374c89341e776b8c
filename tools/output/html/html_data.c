/* Writes the page's figures as JSON, whose types page/data.js gives. Every part but the slow calls
   has a bound; the slow calls take what is left. */
#include "output/html/html_data.h"

#include "output/html/html_calls.h"
#include "output/html/html_excess.h"
#include "output/html/html_fields.h"
#include "output/html/html_names.h"
#include "output/html/html_requests.h"
#include "replay/call_marks.h"
#include "util/json.h"
#include "util/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    PATH_BYTES = 400,
    NOTICE_BYTES = 1000,
    MOST_NOTICES = 40,
    MOST_TRACES = 20,
    HISTOGRAM_BINS = 24,
};

static void write_traces(const struct traces *traces, struct json *json)
{
    size_t threads = 0, profiles = 0;

    json_open_array(json, "traces");
    for (size_t i = 0; i < traces->count; i++) {
        threads += traces->all[i].threads.count;
        profiles += trace_is_profile(&traces->all[i]);
        if (i < MOST_TRACES)
            html_write_text(json, NULL, basename(traces->all[i].path), PATH_BYTES);
    }
    json_close_array(json);
    json_number(json, "traceCount", traces->count);
    json_number(json, "profiles", profiles);
    json_number(json, "threads", threads);
    json_number(json, "duration", traces_duration(traces));
    json_break(json, "\n");
    json_number(json, "callCost", traces_call_cost(traces));
    json_number(json, "followsPointers", traces_follow_pointers(traces));
}

/* The worst come first, so that they are the last to be left out. */
static void write_notices(const struct traces *traces, struct json *json)
{
    size_t all = 0, written = 0;

    json_break(json, "\n");
    json_open_array(json, "notices");
    for (enum trace_state state = TRACE_STATE_COUNT; state--;) {
        for (const struct trace *trace = traces->all; trace < traces->all + traces->count;
             trace++) {
            const size_t count = trace->notices.counts[state];

            all += count;
            for (size_t i = 0; i < MIN(count, NOTICES_KEPT) && written < MOST_NOTICES; i++) {
                json_open_array(json, NULL);
                json_string(json, NULL, state == TRACE_WHOLE ? "note" : trace_state_name(state));
                html_write_text(json, NULL, basename(trace->path), PATH_BYTES);
                html_write_text(json, NULL, trace->notices.texts[state][i], NOTICE_BYTES);
                json_close_array(json);
                written++;
            }
        }
    }
    json_close_array(json);
    json_number(json, "noticesLeftOut", all - written);
    json_open_array(json, "cautions");
    for (size_t i = 0; i < MIN(traces->cautions.count, MOST_NOTICES); i++)
        html_write_text(json, NULL, traces->cautions.items[i], NOTICE_BYTES);
    json_close_array(json);
}

static void write_cut(const char *option, const char *value, struct json *json)
{
    char *text = xalloc_format("--%s=%s", option, value);

    html_write_text(json, NULL, text, PATH_BYTES);
    free(text);
}

/* The page may be read by someone who never saw the command. */
static void write_cuts(const struct filter *filter, struct json *json)
{
    char text[TABLE_CELL_SIZE];

    json_break(json, "\n");
    json_open_array(json, "cuts");
    json_string(json, NULL, "");
    if (filter->threads)
        write_cut("thread", filter->threads, json);
    if (filter->under)
        write_cut("under", filter->under, json);
    if (filter->hide)
        write_cut("hide", filter->hide, json);
    if (filter->through)
        write_cut("through", filter->through, json);
    if (filter->source)
        write_cut("source", filter->source, json);
    if (filter->from)
        write_cut("from", table_format_time(text, filter->from), json);
    if (filter->to != UINT64_MAX)
        write_cut("to", table_format_time(text, filter->to), json);
    if (filter->min_time)
        write_cut("min-time", table_format_time(text, filter->min_time), json);
    if (filter->depth != FILTER_ANY_DEPTH) {
        snprintf(text, sizeof text, "%u", filter->depth);
        write_cut("depth", text, json);
    }
    json_close_array(json);
}

static void write_marks(struct json *json)
{
    char words[MARKS_TEXT_SIZE];

    json_break(json, "\n");
    json_open_array(json, "marks");
    json_string(json, NULL, "");
    for (uint32_t mark = 2; mark <= MARK_LAST; mark *= 2)
        json_string(json, NULL, marks_text(words, mark));
    json_close_array(json);
}

static void write_durations(struct histogram *durations, struct json *json)
{
    uint64_t bins[HISTOGRAM_BINS];

    if (!durations->count)
        return;
    json_number(json, "min", durations->least);
    json_number(json, "p50", histogram_percentile(durations, 50));
    json_number(json, "p90", histogram_percentile(durations, 90));
    json_number(json, "p99", histogram_percentile(durations, 99));
    json_number(json, "max", durations->most);
    histogram_spread(durations, bins, HISTOGRAM_BINS);
    json_open_array(json, "bins");
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        json_number(json, NULL, bins[i]);
    json_close_array(json);
}

static void write_place(const struct functions *functions, uint32_t index, struct json *json)
{
    const struct function *function = &functions->all.items[index];

    json_string(json, "kind", function_kind_name(function->kind));
    html_write_text(json, "place",
                    function_is_code(function)
                        ? basename(functions->binaries.items[function->binary].path)
                        : function_domain(functions, index),
                    HTML_LABEL_BYTES);
}

static void write_sums(const struct tally_row *row, uint32_t marks, struct json *json)
{
    json_number(json, "calls", row->calls);
    json_number(json, "total", row->total);
    json_number(json, "self", row->self);
    json_number(json, "marks", marks & (uint32_t)MARKS_OF_MERGED_CALLS);
}

/* What `report` says of a function besides its marks. */
static void write_remarks(struct traces *traces, const struct tally_row *row, struct json *json)
{
    char *others = function_other_names(&traces->functions, row->function);

    if (*others)
        html_write_text(json, "sharedWith", others, HTML_LABEL_BYTES);
    if (tally_is_mostly_tracing(row, &traces->functions, traces_call_cost(traces)))
        json_number(json, "mostlyTracing", 1);
    free(others);
}

static void write_rows(struct overview *report, struct json *json)
{
    struct functions *functions = &report->traces->functions;
    struct html_names names;

    html_names_init(&names, report);
    json_break(json, "\n");
    json_open_array(json, "rows");
    json_open_object(json, NULL);
    json_string(json, "name", "[other functions]");
    write_place(functions, FUNCTION_UNKNOWN, json);
    write_sums(&(struct tally_row){0}, 0, json);
    json_close_object(json);
    for (uint32_t i = 1; i < report->rows.count; i++) {
        struct tally_row *row = &report->rows.items[i].sums;

        json_break(json, "\n");
        json_open_object(json, NULL);
        html_write_name(&names, i, json);
        write_place(functions, row->function, json);
        write_sums(row, row->marks | doubt_marks(row->doubt, row->self) | html_row_marks(report, i),
                   json);
        if (function_nests(&functions->all.items[row->function]))
            html_write_off(report, "off", row->off, json);
        write_remarks(report->traces, row, json);
        write_durations(&row->durations, json);
        json_close_object(json);
    }
    json_close_array(json);
    json_number(json, "functionsLeftOut", report->functions_left_out);
    json_number(json, "namesShortened", names.cut);
    html_names_free(&names);
}

static void write_path(const struct overview *report, const struct flame *flame, size_t index,
                       struct json *json)
{
    const struct flame_node *node = flame_node(flame, index);
    const uint32_t marks =
        node->marks | doubt_marks(node->doubt, node->self) | html_row_marks(report, node->link.key);

    json_open_array(json, NULL);
    json_number(json, NULL, index);
    json_number(json, NULL, node->link.parent);
    json_number(json, NULL, node->link.key);
    json_number(json, NULL, node->calls);
    json_number(json, NULL, node->total);
    json_number(json, NULL, node->self);
    json_number(json, NULL, marks & (uint32_t)MARKS_OF_MERGED_CALLS);
    json_number(json, NULL, node->has_folded);
    html_write_off(report, NULL, node->off, json);
    html_write_off(report, NULL, node->self_off, json);
    json_close_array(json);
}

static void write_paths(const struct overview *report, const char *key, const struct flame *flame,
                        struct json *json)
{
    json_break(json, "\n");
    json_open_array(json, key);
    for (size_t i = 0; i < flame->paths.count; i++)
        if (flame_node(flame, i)->link.parent != PATH_SPARE)
            write_path(report, flame, i, json);
    json_close_array(json);
}

static void write_flame(const struct overview *report, struct json *json)
{
    const struct flame *flame = &report->flame;

    write_paths(report, "paths", flame, json);
    write_paths(report, "invertedPaths", &report->inverted, json);
    json_number(json, "invertedPathsTrimmed", report->inverted.is_trimmed);
    json_number(json, "cutAtLevel", flame->is_cut ? FLAME_LEVELS : 0);
    json_number(json, "pathsTrimmed", flame->is_trimmed);
    json_number(json, "pathsForgotten", flame->has_forgot);
}

static void write_edges(const struct heavy_edges *edges, struct json *json)
{
    json_break(json, "\n");
    json_open_array(json, "edges");
    for (size_t i = 0; i < edges->kept.count; i++) {
        const struct heavy_edge *edge = &edges->kept.items[i];

        json_open_array(json, NULL);
        json_signed(json, NULL, (int32_t)edge->caller);
        json_number(json, NULL, edge->callee);
        json_number(json, NULL, edge->calls);
        json_number(json, NULL, edge->total);
        json_number(json, NULL, edge->marks);
        json_close_array(json);
    }
    json_close_array(json);
}

static void write_edges_left_out(const struct overview *report, struct json *json)
{
    json_open_array(json, "edgesLeftOut");
    for (size_t row = 1; row < report->rows.count; row++) {
        const struct edges_left_out *counts = &report->edges.left_out[row];

        if (!counts->callers && !counts->callees)
            continue;
        json_open_array(json, NULL);
        json_number(json, NULL, row);
        json_number(json, NULL, counts->callers);
        json_number(json, NULL, counts->callees);
        json_close_array(json);
    }
    json_close_array(json);
}

void html_write_data(struct overview *report, FILE *output)
{
    struct json json = {.output = output};

    json_open_object(&json, NULL);
    write_traces(report->traces, &json);
    write_notices(report->traces, &json);
    write_cuts(&report->traces->filter, &json);
    write_marks(&json);
    write_rows(report, &json);
    write_flame(report, &json);
    write_edges(&report->edges, &json);
    write_edges_left_out(report, &json);
    html_write_requests(report, &json);
    html_write_comparisons(report, &json);
    html_write_calls(report, &json);
    json_close_object(&json);
}
