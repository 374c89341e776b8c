/* The report of every call. A call's time is known only at its end, so text shows it there, and
   CSV and JSON list calls in the order that they end. */
#include "output/report/report.h"

#include "output/report/function_label.h"
#include "output/split.h"
#include "output/values_json.h"
#include "replay/call_marks.h"
#include "replay/value_text.h"
#include "replay/wait_text.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/shorten.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LINE_FORMAT "%16s  %9s  "
#define LINE_START_WIDTH 29

struct listing {
    struct call_sink sink;
    struct functions *functions;
    FILE *output;
    struct table *table;
    bool has_waits, has_values; /* some trace has */
    enum table_format format;

    size_t terminal_width;
    struct shortener shortener;
    uint32_t shown_track;
    const struct trace *trace; /* of that track */
    bool track_has_waits;
    /* The latest entry waits, since a call that has no callees takes only one line. */
    struct call held;
    bool is_holding;
};

/* A call's two lines get the same name. Marks and values may wrap. */
static const char *fitted_name(struct listing *listing, const struct call *call, const char *indent)
{
    const char *name = function_name(listing->functions, call->function);
    const size_t used = LINE_START_WIDTH + strlen(indent) + strlen(" {");

    if (!listing->terminal_width)
        return name;
    return shorten_label(&listing->shortener, name, MAX(listing->terminal_width, used) - used);
}

static void write_libcall(FILE *output, const struct libcall *libcall)
{
    char *text = libcall_text(libcall);

    fputs(*text ? "  " : "", output);
    escape_terminal(output, text);
    free(text);
}

/* What is known only at a call's end. One with no split ran throughout. */
static void write_findings(const struct listing *listing, const struct call *call)
{
    char time[TABLE_CELL_SIZE], split[SPLIT_TEXT_SIZE];

    if (call_libcall(call))
        write_libcall(listing->output, call_libcall(call));
    if (listing->track_has_waits && off_time_sum(call_off(call)))
        fprintf(listing->output, "  (%s)", split_text(split, call->total, call_off(call)));
    if (call->stalled)
        fprintf(listing->output, "  (+%s stalled by the recorder)",
                table_format_time(time, call->stalled));
}

/* Where a call only starts, its results are yet to come, and so may its other values be. */
static void list_values(struct value_list *list, const struct listing *listing,
                        const struct call *call, bool ends)
{
    const size_t count = call_values_list(list, listing->trace, call, SLED_USE_SHOWN);

    if (ends)
        return;
    list->count = 0;
    for (size_t i = 0; i < count; i++)
        if (!(list->items[i].recipe->uses & SLED_USE_AT_EXIT) &&
            list->items[i].state != VALUE_UNSEEN)
            list->items[list->count++] = list->items[i];
}

static void write_line(struct listing *listing, const struct call *call, bool starts, bool ends)
{
    const uint64_t time = starts ? call->start : call->end;
    char argument[ARGUMENT_TEXT_SIZE], suffix[ARGUMENT_TEXT_SIZE + 16];

    snprintf(suffix, sizeof suffix, "%s%s%s", call->values.has_argument ? "  arg=" : "",
             argument_text(argument, call), ends ? "" : " {");

    char buffer[LABEL_INDENT_SIZE];
    const char *indent = label_indent(buffer, call->depth, listing->terminal_width);
    const char *name = fitted_name(listing, call, indent);
    struct value_list values;

    list_values(&values, listing, call, ends);

    char *valued = values.count ? value_list_call(name, &values) : NULL;
    char *label = label_make(indent, starts ? "" : "} ", valued ? valued : name, suffix,
                             ends ? call_marks(call) : 0);
    char seconds[TABLE_CELL_SIZE], total[TABLE_CELL_SIZE];

    fprintf(listing->output, LINE_FORMAT, table_format_seconds(seconds, time),
            ends ? table_format_time(total, call->total) : "");
    escape_terminal(listing->output, label);
    if (ends)
        write_findings(listing, call);
    fputc('\n', listing->output);
    cli_check_output(listing->output);
    free(label);
    free(valued);
}

static void release_held(struct listing *listing)
{
    if (listing->is_holding)
        write_line(listing, &listing->held, true, false);
    listing->is_holding = false;
}

static void show_track(struct listing *listing, const struct track *track)
{
    FILE *output = listing->output;

    if (listing->shown_track == track->number)
        return;
    release_held(listing);
    if (!listing->shown_track)
        fprintf(output, LINE_FORMAT "function\n", "seconds", "total");
    listing->shown_track = track->number;
    listing->trace = track->trace;
    listing->track_has_waits = trace_has_waits(track->trace);
    fprintf(output, "process %" PRIu32 ", thread %" PRIu32 " (", track->trace->header.pid,
            track->thread->id.tid);
    escape_terminal(output, track->thread->id.name);
    fputc(')', output);
    if (track->fiber)
        fprintf(output, ", fiber %" PRIu32, track->fiber);
    if (listing->has_waits && !listing->track_has_waits)
        fputs(", recorded without waits", output);
    fputc('\n', output);
}

static void enter_text(struct call_sink *sink, struct track *track, struct call *call,
                       const struct call *caller)
{
    struct listing *listing = (struct listing *)sink;

    show_track(listing, track);
    /* The held call is the caller, which by now has its argument. */
    if (listing->is_holding && caller)
        listing->held = *caller;
    release_held(listing);
    listing->held = *call;
    listing->is_holding = true;
}

static void leave_text(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct listing *listing = (struct listing *)sink;

    show_track(listing, track);
    write_line(listing, call, listing->is_holding, true);
    listing->is_holding = false;
}

/* Those from SPLIT to HOLDER are only for traces with waits. */
enum {
    SPLIT = 10,
    DESCRIPTOR = SPLIT + SPLIT_PARTS,
    HOLDER = DESCRIPTOR + 5,
    VALUES,
    COLUMNS
};

static const struct table_column all_columns[COLUMNS] = {
    {"pid", NULL, TABLE_NUMBER},         {"tid", NULL, TABLE_NUMBER},
    {"fiber", NULL, TABLE_NUMBER},       {"depth", NULL, TABLE_NUMBER},
    {"function", NULL, TABLE_STRING},    {"start_ns", NULL, TABLE_TIME},
    {"total_ns", NULL, TABLE_TIME},      {"self_ns", NULL, TABLE_TIME},
    {"marks", NULL, TABLE_STRING},       {"argument", NULL, TABLE_VALUE},
    {"running_ns", NULL, TABLE_TIME},    {"waiting_ns", NULL, TABLE_TIME},
    {"preempted_ns", NULL, TABLE_TIME},  {"unclassified_ns", NULL, TABLE_TIME},
    {"descriptor", NULL, TABLE_VALUE},   {"target", NULL, TABLE_VALUE},
    {"error", NULL, TABLE_VALUE},        {"lock_kind", NULL, TABLE_VALUE},
    {"lock_address", NULL, TABLE_VALUE}, {"holder_tid", NULL, TABLE_ORDINAL},
    {"values", NULL, TABLE_STRING},
};

static struct value text_if_any(const char *text)
{
    return (struct value){text && *text ? SLED_VALUE_TEXT : 0, .text = text};
}

/* Adds the cells of waits, and writes the row. */
static void write_with_waits(struct table *table, union table_cell cells[COLUMNS],
                             const struct track *track, const struct call *call)
{
    static const struct libcall none = {.descriptor = -1};
    const struct libcall *libcall = call_libcall(call) ? call_libcall(call) : &none;
    const uint64_t descriptor = (uint64_t)libcall->descriptor;
    char error[ERROR_TEXT_SIZE], address[TABLE_CELL_SIZE] = "";

    if (libcall->lock.kind)
        snprintf(address, sizeof address, "0x%" PRIx64, libcall->lock.address);

    const struct value values[] = {
        value_if(libcall->descriptor >= 0, &descriptor),
        text_if_any(libcall->target),
        text_if_any(error_text(error, libcall->error)),
        text_if_any(lock_kind_name(libcall->lock.kind)),
        text_if_any(address),
    };

    for (enum split_part part = 0; part < SPLIT_PARTS; part++)
        cells[SPLIT + part].number = trace_has_waits(track->trace)
                                         ? split_keyed(call->total, call_off(call), part)
                                         : TABLE_NO_TIME;
    for (size_t i = 0; i < SLED_COUNT(values); i++)
        cells[DESCRIPTOR + i].value = &values[i];
    cells[HOLDER].number = libcall->lock.holder;
    table_row(table, cells);
}

/* The caller frees it. */
static char *values_cell(const struct listing *listing, const struct track *track,
                         const struct call *call)
{
    struct value_list list;

    call_values_list(&list, track->trace, call, SLED_USE_SHOWN);
    return listing->format == TABLE_JSON ? values_json_text(&list) : value_list_pairs(&list);
}

static void leave_row(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct listing *listing = (struct listing *)sink;
    char words[MARKS_TEXT_SIZE], text[ARGUMENT_TEXT_SIZE];
    const struct value argument = {call->values.has_argument ? SLED_VALUE_TEXT : 0,
                                   .text = argument_text(text, call)};
    char *values = listing->has_values ? values_cell(listing, track, call) : NULL;
    union table_cell cells[COLUMNS] = {
        {.number = track->trace->header.pid},
        {.number = track->thread->id.tid},
        {.number = track->fiber},
        {.number = call->depth},
        {.string = function_name(listing->functions, call->function)},
        {.number = call->start},
        {.number = call->total},
        {.number = call->self},
        {.string = marks_text(words, call_marks(call))},
        {.value = &argument},
        [VALUES] = {.string = values},
    };

    if (listing->has_waits)
        write_with_waits(listing->table, cells, track, call);
    else
        table_row(listing->table, cells);
    free(values);
}

void report_calls(struct traces *traces, enum table_format format, FILE *output)
{
    struct listing listing = {.sink = {.enter = enter_text, .leave = leave_text},
                              .functions = &traces->functions,
                              .output = output,
                              .has_values = traces_have_values(traces),
                              .format = format,
                              .terminal_width = shorten_terminal_width(output)};
    struct table_column columns[COLUMNS];

    traces_refuse_profiles(traces, "single calls");
    for (size_t i = 0; i < traces->count; i++)
        listing.has_waits |= trace_has_waits(&traces->all[i]);
    if (format != TABLE_TEXT) {
        listing.sink = (struct call_sink){.leave = leave_row};
        memcpy(columns, all_columns, sizeof columns);
        for (size_t i = SPLIT; i < VALUES && !listing.has_waits; i++)
            columns[i].key = NULL;
        if (format == TABLE_JSON)
            columns[VALUES].type = TABLE_JSON_TEXT;
        listing.table = table_start(output, format, columns,
                                    listing.has_values  ? COLUMNS
                                    : listing.has_waits ? VALUES
                                                        : SPLIT);
    }
    traces_replay(traces, &listing.sink);
    if (listing.table)
        table_finish(listing.table);
    shortener_free(&listing.shortener);
}
