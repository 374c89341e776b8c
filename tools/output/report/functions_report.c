/* The report of calls, times and percentiles for each function, task and span, or for each thread,
   module, caller or value. */
#include "output/report/report.h"

#include "analysis/value_tally.h"
#include "output/report/function_label.h"
#include "output/split.h"
#include "output/values_json.h"
#include "read/function_choice.h"
#include "read/source_lines.h"
#include "replay/call_marks.h"
#include "replay/value_text.h"
#include "util/progress.h"
#include "util/cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Text has its names last, since they vary most in length; CSV and JSON have the function first. */
enum column {
    KEY,
    CALLS,
    TOTAL,
    SELF,
    SHOWN_SPLIT,
    LEAST = SHOWN_SPLIT + SPLIT_PARTS,
    P50,
    P90,
    P99,
    MOST,
    PID,
    TID,
    THREAD,
    MODULE_NAME,
    PLACE,
    CALLER,
    LABEL,
    MODULE,
    MARKS,
    KIND,
    DOMAIN,
    SOURCE_FILE,
    LINE,
    SHARED_WITH,
    KEYED_SPLIT,
    VALUE = KEYED_SPLIT + SPLIT_PARTS,
    TYPED_VALUE,
    LAST_MARKS,
    COLUMNS
};

static const struct table_column all_columns[COLUMNS] = {
    [KEY] = {"function", NULL, TABLE_STRING},
    [CALLS] = {"calls", "calls", TABLE_NUMBER},
    [TOTAL] = {"total_ns", "total", TABLE_TIME},
    [SELF] = {"self_ns", "self", TABLE_TIME},
    [SHOWN_SPLIT + SPLIT_RUNNING] = {NULL, "running", TABLE_TIME},
    [SHOWN_SPLIT + SPLIT_WAITING] = {NULL, "waiting", TABLE_TIME},
    [SHOWN_SPLIT + SPLIT_PREEMPTED] = {NULL, "preempted", TABLE_TIME},
    [SHOWN_SPLIT + SPLIT_UNCLASSIFIED] = {NULL, "unclassified", TABLE_TIME},
    [LEAST] = {"min_ns", "min", TABLE_TIME},
    [P50] = {"p50_ns", "p50", TABLE_TIME},
    [P90] = {"p90_ns", "p90", TABLE_TIME},
    [P99] = {"p99_ns", "p99", TABLE_TIME},
    [MOST] = {"max_ns", "max", TABLE_TIME},
    [PID] = {"pid", "pid", TABLE_NUMBER},
    [TID] = {"tid", "tid", TABLE_NUMBER},
    [THREAD] = {"thread", "thread", TABLE_STRING},
    [MODULE_NAME] = {NULL, "module", TABLE_STRING},
    [PLACE] = {NULL, "line", TABLE_STRING},
    [CALLER] = {"caller", "caller", TABLE_NAME},
    [LABEL] = {NULL, "function", TABLE_NAME},
    [MODULE] = {"module", NULL, TABLE_STRING},
    [MARKS] = {"marks", NULL, TABLE_STRING},
    [KIND] = {"kind", NULL, TABLE_STRING},
    [DOMAIN] = {"domain", NULL, TABLE_STRING},
    [SOURCE_FILE] = {"file", NULL, TABLE_STRING},
    [LINE] = {"line", NULL, TABLE_ORDINAL},
    [SHARED_WITH] = {"shared_with", NULL, TABLE_STRING},
    [KEYED_SPLIT + SPLIT_RUNNING] = {"running_ns", NULL, TABLE_TIME},
    [KEYED_SPLIT + SPLIT_WAITING] = {"waiting_ns", NULL, TABLE_TIME},
    [KEYED_SPLIT + SPLIT_PREEMPTED] = {"preempted_ns", NULL, TABLE_TIME},
    [KEYED_SPLIT + SPLIT_UNCLASSIFIED] = {"unclassified_ns", NULL, TABLE_TIME},
    [VALUE] = {"value", "value", TABLE_STRING},
    [TYPED_VALUE] = {"values", NULL, TABLE_JSON_TEXT},
    [LAST_MARKS] = {"marks", NULL, TABLE_STRING},
};

struct report {
    const struct report_request *request;
    struct functions *functions;
    struct source_lines *lines;
    uint64_t call_cost;
    bool has_durations, has_split;
    bool has_unknown; /* a material part of some row's time is unclassified */
    enum column order;
    struct string_pool texts; /* of the cells */
};

struct rank {
    union table_cell key;
    uint32_t line; /* orders the functions of one file */
    struct tally_row *row;
};

/* Which part of the total a column has, or SPLIT_PARTS if it is another. */
static enum split_part part_of(enum column column)
{
    if (column >= SHOWN_SPLIT && column < LEAST)
        return (enum split_part)(column - SHOWN_SPLIT);
    if (column >= KEYED_SPLIT && column < VALUE)
        return (enum split_part)(column - KEYED_SPLIT);
    return SPLIT_PARTS;
}

static bool has_column(const struct report *report, enum column column)
{
    const struct report_request *request = report->request;
    const bool by_function = !request->by || request->by & REPORT_BY_FUNCTION;

    if (part_of(column) != SPLIT_PARTS)
        return report->has_split;
    switch (column) {
    case CALLS ... SELF:
    case MARKS:
        return true;
    case LEAST ... MOST:
        return by_function && report->has_durations;
    case PID ... THREAD:
        return request->by & REPORT_BY_THREAD;
    case MODULE_NAME:
    case MODULE:
        return by_function || request->by & REPORT_BY_MODULE;
    case PLACE:
    case SOURCE_FILE ... LINE:
        return request->lines;
    case VALUE:
        return request->by & REPORT_BY_VALUE;
    case TYPED_VALUE:
        return request->by & REPORT_BY_VALUE && request->format == TABLE_JSON;
    case LAST_MARKS:
        return false;
    case CALLER:
        return request->callers || request->callees;
    default:
        return by_function;
    }
}

/* JSON has every column that applies; text and CSV leave out those that were not asked about. */
static bool is_shown(const struct report *report, enum column column)
{
    const struct report_request *request = report->request;

    if (request->format == TABLE_JSON || !has_column(report, column))
        return has_column(report, column);
    if (column == MODULE || column == MODULE_NAME)
        return request->by & REPORT_BY_MODULE || report->order == MODULE;
    if (part_of(column) == SPLIT_UNCLASSIFIED)
        return report->has_unknown || report->order == column;
    if (column == MARKS)
        return !has_column(report, KEY);
    return column != KIND && column != DOMAIN && column != SHARED_WITH;
}

/* A column goes by its key, with or without the unit. */
static enum column find_order(const struct report *report, const char *name)
{
    const char *names[COLUMNS];
    enum column columns[COLUMNS];
    size_t count = 0;

    for (enum column column = 0; column < COLUMNS; column++) {
        const struct table_column *about = &all_columns[column];

        if (!about->key || column == TYPED_VALUE || !has_column(report, column))
            continue;
        if (strcmp(name, about->key) == 0)
            return column;
        if (part_of(column) != SPLIT_PARTS)
            names[count] = split_heading(part_of(column));
        else
            names[count] = about->heading ? about->heading : about->key;
        columns[count++] = column;
    }
    return columns[cli_choice("column", name, names, count)];
}

void report_check_order(const struct report_request *request)
{
    if (request->sort)
        find_order(&(struct report){.request = request, .has_durations = true, .has_split = true},
                   request->sort);
}

static void choose_order(struct report *report, struct traces *traces)
{
    const struct report_request *request = report->request;

    report->has_split = true;
    report->order = request->sort ? find_order(report, request->sort) : TOTAL;

    const enum split_part part = part_of(report->order);

    if (part != SPLIT_PARTS)
        traces_require_waits(traces, "that --sort");
    if (part != SPLIT_PARTS && request->format == TABLE_TEXT)
        report->order = (enum column)(SHOWN_SPLIT + part);
    report->has_split = traces_can_split(traces);
}

/* Frees `text`. */
static const char *keep(struct report *report, char *text)
{
    const char *kept = string_pool_add(&report->texts, text, strlen(text));

    free(text);
    return kept;
}

static struct source_line line_of(const struct report *report, const struct tally_row *row)
{
    return source_lines_find(report->lines, row->function);
}

/* A span has no thread of its own to have run or waited. */
static bool is_split(const struct report *report, const struct tally_row *row)
{
    return !has_column(report, KEY) || function_nests(&report->functions->all.items[row->function]);
}

static uint64_t number_cell(const struct report *report, struct tally_row *row, enum column column)
{
    /* A function can have run but have no durations, if no call was seen from end to end. */
    if (column >= LEAST && column <= MOST && (row->calls || row->total) && !row->durations.count)
        return TABLE_NO_TIME;
    if (part_of(column) != SPLIT_PARTS)
        return is_split(report, row)
                   ? split_cell(row->total, row->off, part_of(column), report->request->format)
                   : TABLE_NO_TIME;
    switch (column) {
    case CALLS:
        return row->calls;
    case TOTAL:
        return row->total;
    case SELF:
        return row->self;
    case LEAST:
        return row->durations.least;
    case MOST:
        return row->durations.most;
    case PID:
        return row->pid;
    case TID:
        return row->thread ? row->thread->id.tid : 0;
    case LINE:
        return line_of(report, row).line;
    default:
        return histogram_percentile(&row->durations, column == P50 ? 50 : column == P90 ? 90 : 99);
    }
}

static const char *place_text(struct report *report, const struct tally_row *row)
{
    const struct source_line place = line_of(report, row);

    return place.line ? keep(report, xalloc_format("%s:%" PRIu32, basename(place.file), place.line))
                      : "-";
}

/* "Mostly tracing" is said where self time would make a tiny function look like the one to tune. */
static const char *label_text(struct report *report, const struct tally_row *row)
{
    const char *label = keep(
        report, label_of_function(report->functions, row->function,
                                  function_name(report->functions, row->function), row->marks));

    if (report->order == SELF && tally_is_mostly_tracing(row, report->functions, report->call_cost))
        return keep(report, xalloc_format("%s  [mostly tracing]", label));
    return label;
}

static const char *string_cell(struct report *report, const struct tally_row *row,
                               enum column column)
{
    struct functions *functions = report->functions;
    const struct function *function = &functions->all.items[row->function];
    const char *module = functions->binaries.items[function->binary].path;
    const char *suffix =
        report->request->format == TABLE_CSV ? function_suffix(functions, row->function) : "";
    char words[MARKS_TEXT_SIZE];

    switch (column) {
    case KEY:
        return keep(report, xalloc_format("%s%s", function_name(functions, row->function), suffix));
    case LABEL:
        return label_text(report, row);
    case THREAD:
        return row->thread ? row->thread->id.name : "";
    case MODULE_NAME:
        return *module ? basename(module) : "-";
    case MODULE:
        return module;
    case PLACE:
        return place_text(report, row);
    case SOURCE_FILE:
        return line_of(report, row).file;
    case CALLER:
        return row->caller == TALLY_NO_CALLER ? "[top]" : function_name(functions, row->caller);
    case MARKS:
    case LAST_MARKS:
        return keep(report, xalloc_string(marks_text(words, row->marks)));
    case SHARED_WITH:
        return keep(report, function_other_names(functions, row->function));
    case VALUE:
        if (row->value)
            return keep(report, value_spelling(row->value->items));
        return row->is_rest ? "<all other values>" : "<not recorded>";
    case TYPED_VALUE:
        return keep(report, values_json_text(row->value));
    case KIND:
        return function_kind_name(function->kind);
    default:
        return function_domain(functions, row->function);
    }
}

static union table_cell cell_of(struct report *report, struct tally_row *row, enum column column)
{
    if (table_is_string(all_columns[column].type) || column == TYPED_VALUE)
        return (union table_cell){.string = string_cell(report, row, column)};
    return (union table_cell){.number = number_cell(report, row, column)};
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_values(const struct tally_row *a, const struct tally_row *b)
{
    return a->value && b->value ? value_compare(a->value->items, b->value->items)
                                : compare(!a->value, !b->value);
}

/* Amounts come largest first, and unknown ones last; names and ids ascend. */
static int in_order(const void *left, const void *right, void *context)
{
    const struct rank *a = left, *b = right;
    const enum column order = ((const struct report *)context)->order;
    int result = order == VALUE                             ? compare_values(a->row, b->row)
                 : table_is_string(all_columns[order].type) ? strcmp(a->key.string, b->key.string)
                 : order <= MOST || part_of(order) != SPLIT_PARTS
                     ? compare(b->key.number + 1, a->key.number + 1)
                     : compare(a->key.number, b->key.number);

    if (!result)
        result = compare(a->line, b->line);
    if (!result)
        result = compare(b->row->total, a->row->total);
    return result ? result : compare((uintptr_t)a->row, (uintptr_t)b->row);
}

/* The caller frees it. */
static struct rank *rank_rows(struct report *report, const struct tally *tally)
{
    struct rank *ranks = xalloc_zeroed(tally->rows.count, sizeof *ranks);

    for (size_t i = 0; i < tally->rows.count; i++) {
        struct tally_row *row = &tally->rows.items[i];

        ranks[i] = (struct rank){cell_of(report, row, report->order),
                                 report->order == SOURCE_FILE ? line_of(report, row).line : 0, row};
    }
    qsort_r(ranks, tally->rows.count, sizeof *ranks, in_order, report);
    return ranks;
}

static void write_rows(struct report *report, const struct rank *ranks, size_t count, FILE *output)
{
    const bool is_text = report->request->format == TABLE_TEXT;
    struct table_column columns[COLUMNS] = {0};
    union table_cell cells[COLUMNS] = {0};
    uint32_t marks = 0;

    for (size_t i = 0; i < count; i++) {
        marks |= ranks[i].row->marks;
        report->has_unknown |= unknown_is_material(ranks[i].row->total, ranks[i].row->off);
    }
    for (enum column column = 0; column < COLUMNS; column++)
        if (is_shown(report, column))
            columns[column] = all_columns[column];
    if (columns[VALUE].key)
        columns[VALUE].heading = report->request->value.name;
    if (marks && columns[MARKS].key)
        columns[MARKS].heading = "marks";
    /* The CSV of functions has no column for marks, and must not pass a bound off as exact. */
    if (marks & MARKS_OF_BOUNDS && report->request->format == TABLE_CSV && !columns[MARKS].key)
        columns[LAST_MARKS] = all_columns[LAST_MARKS];

    struct table *table = table_start(output, report->request->format, columns, COLUMNS);

    table_fit(table, report->request->terminal_width);
    table_spare(table, LEAST, TABLE_SPARE);
    table_spare(table, P90, TABLE_SPARE);
    table_spare(table, P50, TABLE_USEFUL);
    table_spare(table, P99, columns[VALUE].key ? TABLE_NEEDED : TABLE_USEFUL);
    table_spare(table, MOST, report->has_split ? TABLE_USEFUL : TABLE_NEEDED);
    table_spare(table, report->order, TABLE_NEEDED);
    for (size_t i = 0; i < count; i++) {
        for (enum column column = 0; column < COLUMNS; column++)
            if (is_text ? columns[column].heading : columns[column].key)
                cells[column] = cell_of(report, ranks[i].row, column);
        table_row(table, cells);
    }
    table_finish(table);
}

static void write_cost(uint64_t most, bool follows_pointers, FILE *output)
{
    char each[TABLE_CELL_SIZE];

    if (most)
        fprintf(output, "\nTimes include the cost of tracing, an estimated %s for each call.\n",
                table_format_time(each, most));
    if (most && follows_pointers)
        fputs("Reading a value through a pointer adds microseconds to the caller's self time.\n",
              output);
}

/* The first function of each module stands for it; or else one stands for all. The caller frees
   it. */
static uint32_t *choose_stand_ins(const struct functions *functions, bool by_module)
{
    uint32_t *stand_ins = xalloc_zeroed(functions->all.count, sizeof *stand_ins);
    uint32_t *firsts = xalloc_zeroed(functions->binaries.count, sizeof *firsts);

    for (uint32_t i = 0; by_module && i < functions->all.count; i++) {
        const uint32_t binary = functions->all.items[i].binary;

        if (binary && !firsts[binary])
            firsts[binary] = i;
        stand_ins[i] = firsts[binary];
    }
    free(firsts);
    return stand_ins;
}

static void add_up(const struct report *report, struct traces *traces, struct tally *tally)
{
    const struct report_request *request = report->request;
    struct functions *functions = report->functions;
    bool *callers_of = request->callers ? function_choice(functions, request->callers) : NULL;
    bool *callees_of = request->callees ? function_choice(functions, request->callees) : NULL;
    uint32_t *stand_ins = has_column(report, KEY)
                              ? NULL
                              : choose_stand_ins(functions, request->by & REPORT_BY_MODULE);
    const struct tally_grouping grouping = {request->by & REPORT_BY_THREAD, stand_ins,
                                            stand_ins != NULL, callers_of, callees_of};

    tally_build(tally, traces, &grouping);
    /* Which name has a body's calls makes no difference to its thread or module. */
    for (size_t i = 0; stand_ins && i < tally->rows.count; i++)
        tally->rows.items[i].marks &= ~(uint32_t)MARK_SHARED;
    if (tally_is_by_caller(&grouping) && !tally->rows.count)
        cli_warn("no such call was recorded; an inlined callee has no sleds");
    free(callers_of);
    free(callees_of);
    free(stand_ins);
}

static void add_up_by_value(const struct report_request *request, struct traces *traces,
                            struct tally *tally)
{
    bool has_rest = false;

    value_tally_build(tally, traces, &request->value, request->by & REPORT_BY_THREAD);
    for (size_t i = 0; i < tally->rows.count; i++)
        has_rest |= tally->rows.items[i].is_rest;
    if (has_rest)
        cli_warn("note: '%s' has more than %d values, so only the heaviest have rows of their own",
                 request->value.name, VALUE_TALLY_MOST_VALUES);
    if (!tally->rows.count)
        cli_warn("no call that has '%s' was recorded", request->value.name);
}

/* Line tables are slow to read only the first time, which must be before any output. */
static void read_lines(const struct report *report, const struct rank *ranks, size_t count)
{
    progress_start(SOURCE_LINES_STEP, count);
    for (size_t i = 0; i < count; i++) {
        progress_add(1);
        line_of(report, ranks[i].row);
    }
    progress_finish();
}

size_t report_functions(struct traces *traces, const struct report_request *request, FILE *output)
{
    struct report report = {
        .request = request, .functions = &traces->functions, .has_durations = true};
    struct tally tally;

    for (size_t i = 0; i < traces->count; i++)
        if (trace_is_profile(&traces->all[i]) && has_column(&report, CALLER))
            report.has_durations = false;
    choose_order(&report, traces);
    if (request->by & REPORT_BY_VALUE)
        add_up_by_value(request, traces, &tally);
    else
        add_up(&report, traces, &tally);
    report.call_cost = traces_call_cost(traces);
    report.lines = source_lines_open(report.functions);

    struct rank *ranks = rank_rows(&report, &tally);
    const size_t count = tally.rows.count, shown = request->top ? MIN(count, request->top) : count;

    if (request->lines)
        read_lines(&report, ranks, shown);
    write_rows(&report, ranks, shown, output);
    if (request->format == TABLE_TEXT && shown)
        write_cost(report.call_cost, traces_follow_pointers(traces), output);
    free(ranks);
    source_lines_close(report.lines);
    string_pool_free(&report.texts);
    tally_free(&tally);
    return count - shown;
}
