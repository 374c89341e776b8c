/* The report of calls, times and percentiles for each function, task and span. */
#include "report/report.h"

#include "lib/annotation.h"
#include "lib/call_marks.h"
#include "lib/histogram.h"
#include "report/label.h"

#include <stdlib.h>
#include <sys/param.h>

struct row {
    struct histogram durations;
    uint64_t calls, total, self;
    uint32_t marks;
    uint32_t function;
};

struct tally {
    struct call_sink sink;
    struct row *rows; /* one for each function */
    const struct functions *functions;
};

#define CSV_COLUMNS 9

static const struct table_column columns[] = {
    {"function", NULL, TABLE_STRING},  {"calls", "calls", TABLE_NUMBER},
    {"total_ns", "total", TABLE_TIME}, {"self_ns", "self", TABLE_TIME},
    {"min_ns", "min", TABLE_TIME},     {"p50_ns", "p50", TABLE_TIME},
    {"p90_ns", "p90", TABLE_TIME},     {"p99_ns", "p99", TABLE_TIME},
    {"max_ns", "max", TABLE_TIME},     {NULL, "function", TABLE_STRING},
    {"module", NULL, TABLE_STRING},    {"marks", NULL, TABLE_STRING},
    {"kind", NULL, TABLE_STRING},      {"domain", NULL, TABLE_STRING},
};

static void leave(struct call_sink *sink, struct track *track, const struct call *call)
{
    struct row *row = &((struct tally *)sink)->rows[call->function];

    (void)track;
    row->total += call->recursive ? 0 : call->total;
    row->self += call->self;
    if (call->ending == CALL_RETURNED && !call->origin) {
        row->calls++;
        histogram_add(&row->durations, call->total);
        return;
    }
    row->marks |= call_marks(call) & ~(uint32_t)MARK_CONTINUED;
    row->calls += !(call->origin & CALL_INHERITED) && call->ending != CALL_MOVED;
    if (call_has_duration(call))
        histogram_add(&row->durations, call_duration(call));
}

static uint32_t add_path(struct call_sink *sink, const struct call_path *path)
{
    struct row *row = &((struct tally *)sink)->rows[path->function];

    if (path->function == FUNCTION_OTHER_PATHS)
        return 0;
    row->calls += path->calls;
    row->total += path->recursive ? 0 : path->total;
    row->self += path->self;
    row->marks |= path_marks(path);
    return 0;
}

static void add_durations(struct call_sink *sink, uint32_t function, uint64_t ns, uint64_t count)
{
    histogram_add_many(&((struct tally *)sink)->rows[function].durations, ns, count);
}

/* Spans run beside calls, so they have no self time. An event with no end is only an instant. */
static void annotate(struct call_sink *sink, const struct annotation *annotation)
{
    const struct tally *tally = (struct tally *)sink;
    struct row *row = &tally->rows[annotation->function];
    const bool is_unfinished =
        annotation->kind == ANNOTATION_NO_END &&
        tally->functions->all.items[annotation->function].kind != FUNCTION_EVENT;

    if (annotation->kind != ANNOTATION_END && annotation->kind != ANNOTATION_SPAN && !is_unfinished)
        return;
    row->calls++;
    row->total += annotation->end - annotation->start;
    row->marks |= is_unfinished ? 1U << CALL_UNFINISHED : 0;
    histogram_add(&row->durations, annotation->end - annotation->start);
}

static int longest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;

    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return (a->function > b->function) - (a->function < b->function);
}

/* Moves the rows of functions that ran to the front, in order, and returns how many they are. */
static size_t rank_rows(struct row *rows, size_t functions)
{
    size_t count = 0;

    for (uint32_t i = 0; i < functions; i++) {
        if (rows[i].calls || rows[i].durations.count || rows[i].total) {
            rows[count] = rows[i];
            rows[count++].function = i;
        }
    }
    qsort(rows, count, sizeof *rows, longest_first);
    return count;
}

/* A function can have calls but no durations, if none of them was seen from end to end. */
static union table_cell duration_cell(const struct row *row, uint64_t ns)
{
    return (union table_cell){.number = row->calls && !row->durations.count ? TABLE_NO_TIME : ns};
}

static void write_row(struct table *table, enum table_format format, struct functions *functions,
                      struct row *row)
{
    const uint32_t marks =
        (row->marks | function_marks(functions, row->function)) & (uint32_t)MARKS_OF_MERGED_CALLS;
    const uint32_t binary = functions->all.items[row->function].binary;
    const char *name = function_name(functions, row->function);
    const enum function_kind kind = functions->all.items[row->function].kind;
    const char *domain = function_domain(functions, row->function);
    char *suffix = kind ? memory_format("  (%s in %s)", function_kind_name(kind), domain) : NULL;
    char *label = format == TABLE_TEXT ? label_make(0, "", name, kind ? suffix : "", marks) : NULL;
    char *key = memory_format("%s%s", name,
                              format == TABLE_CSV ? function_suffix(functions, row->function) : "");
    char words[MARKS_TEXT_SIZE];
    const union table_cell cells[] = {
        {.string = key},
        {.number = row->calls},
        {.number = row->total},
        {.number = row->self},
        duration_cell(row, row->durations.least),
        duration_cell(row, histogram_percentile(&row->durations, 50)),
        duration_cell(row, histogram_percentile(&row->durations, 90)),
        duration_cell(row, histogram_percentile(&row->durations, 99)),
        duration_cell(row, row->durations.most),
        {.string = label},
        {.string = functions->binaries.items[binary].path},
        {.string = marks_text(words, marks)},
        {.string = function_kind_name(kind)},
        {.string = domain},
    };

    table_row(table, cells);
    free(key);
    free(label);
    free(suffix);
}

size_t report_functions(struct traces *traces, enum table_format format, size_t limit, FILE *output)
{
    struct functions *functions = &traces->functions;
    struct tally tally = {{.leave = leave,
                           .annotate = annotate,
                           .add_path = add_path,
                           .add_durations = add_durations},
                          memory_allocate(functions->all.count, sizeof *tally.rows),
                          functions};

    traces_replay(traces, &tally.sink);

    const size_t count = rank_rows(tally.rows, functions->all.count);
    struct table *table = table_start(output, format, columns,
                                      format == TABLE_CSV ? CSV_COLUMNS : SLED_COUNT(columns));

    for (size_t i = 0; i < count; i++) {
        if (i < limit)
            write_row(table, format, functions, &tally.rows[i]);
        histogram_free(&tally.rows[i].durations);
    }
    table_finish(table);
    free(tally.rows);
    return count - MIN(count, limit);
}
