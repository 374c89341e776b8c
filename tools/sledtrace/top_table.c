/* Chooses, orders and words the rows. A figure that is not known is "-", never 0. */
#include "sledtrace/top_table.h"

#include "replay/call_marks.h"
#include "util/escape.h"
#include "util/shorten.h"
#include "util/table.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define COLUMNS "%9s %7s %7s %8s %8s  "
#define COLUMNS_WIDTH 45
#define NAMED_UNPATCHED 3

const char *const top_order_names[TOP_ORDERS] = {"self", "total", "calls", "p50", "p99"};

static const char *name_of(const struct top_table *table, uint32_t function)
{
    return function == READING_NO_CALLER ? "[no traced caller]"
                                         : function_name(table->functions, function);
}

static bool passes_filter(const struct top_table *table, uint32_t function)
{
    const char *filter = table->view->filter;

    if (!*filter || strcasestr(name_of(table, function), filter))
        return true;

    char *glob = xalloc_format("*%s*", filter);
    const bool matches =
        strpbrk(filter, "*?") && fnmatch(glob, name_of(table, function), FNM_CASEFOLD) == 0;

    free(glob);
    return matches;
}

/* The budget drops the most frequent functions. */
static double rank_of(const struct top_line *line, enum top_order order)
{
    const double ranks[TOP_ORDERS] = {line->row->self, line->row->total, line->row->rate,
                                      (double)line->p50, (double)line->p99};

    if (line->is_unknown || (line->row->has_backlog && order <= TOP_BY_TOTAL))
        return order == TOP_BY_CALLS ? INFINITY : -1;
    return ranks[order];
}

static int by_rank(const void *left, const void *right)
{
    const struct top_line *a = left, *b = right;

    if (a->rank < b->rank || a->rank > b->rank)
        return a->rank < b->rank ? 1 : -1;
    return (a->function > b->function) - (a->function < b->function);
}

static void add_line(struct top_table *table, struct top_row *row, uint32_t function)
{
    const struct top_row *whole = top_figures_row(table->figures, row->function);
    struct top_line line = {function, row, .is_unknown = whole && whole->is_unpatched};

    if (!line.is_unknown) {
        line.p50 = histogram_percentile(&row->durations, 50);
        line.p99 = histogram_percentile(&row->durations, 99);
    }
    line.rank = rank_of(&line, table->view->order);
    *ARRAY_PUSH(&table->lines) = line;
}

struct top_table top_table_make(const struct top_figures *figures, const struct top_view *view,
                                struct functions *functions)
{
    const struct top_rows *rows = view->shows_callers ? &figures->callers : &figures->functions;
    struct top_table table = {.figures = figures, .view = view, .functions = functions};

    for (size_t i = 0; i < rows->all.count; i++) {
        struct top_row *row = &rows->all.items[i];

        if (view->shows_callers ? row->function == view->callee
                                : passes_filter(&table, row->function))
            add_line(&table, row, view->shows_callers ? row->caller : row->function);
    }
    if (table.lines.count)
        qsort(table.lines.items, table.lines.count, sizeof *table.lines.items, by_rank);
    return table;
}

/* Their rows come last, so they may be out of sight. */
static void write_unpatched(const struct top_table *table, FILE *output)
{
    const struct top_rows *rows = &table->figures->functions;
    size_t count = 0;

    for (size_t i = 0; i < rows->all.count; i++) {
        if (!rows->all.items[i].is_unpatched || ++count > NAMED_UNPATCHED)
            continue;

        struct shortener shortener = {0};

        fputs(count == 1 ? "Dropped, so counted in their callers: " : ", ", output);
        escape_terminal(output,
                        shorten_label(&shortener, name_of(table, rows->all.items[i].function), 32));
        shortener_free(&shortener);
    }
    if (count > NAMED_UNPATCHED)
        fprintf(output, " and %zu more", count - NAMED_UNPATCHED);
}

void top_table_write_summary(const struct top_table *table, pid_t pid, FILE *output)
{
    const struct top_figures *figures = table->figures;
    char time[TABLE_CELL_SIZE];

    fprintf(output, "Process %d", pid);
    if (figures->processes > 1)
        fprintf(output, " (%zu in all)", figures->processes);
    if (!figures->interval_ns) {
        fputs(": measuring\n\n", output);
        return;
    }
    fprintf(output, ", last %s; 100%% is one thread, running or waiting\n",
            table_format_time(time, figures->interval_ns));
    if (!figures->functions.all.count)
        fprintf(output, "No traced calls; 'sledctl %d stacks' shows where its threads are", pid);
    write_unpatched(table, output);
    fputc('\n', output);
}

void top_table_write_lack(const struct top_table *table, FILE *output)
{
    if (!table->figures->lack)
        return;
    fputs("Incomplete: ", output);
    escape_terminal(output, table->figures->lack);
    fputc('\n', output);
}

void top_table_write_heading(const struct top_table *table, FILE *output)
{
    fprintf(output, COLUMNS, "calls/s", "self", "total", "p50", "p99");
    fputs(table->view->shows_callers ? "callers of " : "function", output);
    if (table->view->shows_callers)
        escape_terminal(output, name_of(table, table->view->callee));
    fputc('\n', output);
}

static const char *format_rate(char buffer[TABLE_CELL_SIZE], double rate)
{
    snprintf(buffer, TABLE_CELL_SIZE, rate > 0 && rate < 0.05 ? "<0.1" : "%.*f",
             rate > 0 && rate < 99.95, rate);
    return buffer;
}

static const char *format_share(char buffer[TABLE_CELL_SIZE], const struct top_row *row,
                                double share)
{
    if (row->has_backlog)
        return "-";
    snprintf(buffer, TABLE_CELL_SIZE, "%.*f%%", share<99, share> 0 ? share * 100 : 0);
    return buffer;
}

static const char *format_duration(char buffer[TABLE_CELL_SIZE], uint64_t ns)
{
    return ns ? table_format_time(buffer, ns) : "-";
}

static void add_mark(FILE *label, size_t *count, bool applies, const char *mark)
{
    if (applies)
        fprintf(label, "%s%s", (*count)++ ? ", " : "  [", mark);
}

static void write_marks(const struct top_table *table, const struct top_row *row, FILE *label)
{
    const bool by_budget = table->functions->all.items[row->function].dropped;
    const bool is_known = !row->is_unpatched;
    const uint32_t marks = (function_marks(table->functions, row->function) & MARK_SHARED) |
                           (is_known ? row->marks : 0) |
                           (is_known && row->disputed > row->self / 20 ? MARK_SELF_AT_LEAST : 0);
    char text[MARKS_TEXT_SIZE];
    size_t count = 0;

    add_mark(label, &count, !is_known, by_budget ? "dropped" : "unpatched");
    add_mark(label, &count, is_known && !row->has_entry, "begun earlier");
    add_mark(label, &count, is_known && row->has_entry && row->is_open, "open");
    add_mark(label, &count, is_known && row->has_backlog, "new thread");
    add_mark(label, &count, is_known && row->hides_callees, "with dropped callees");
    add_mark(label, &count, marks, marks_text(text, marks));
    if (count)
        fputc(']', label);
}

static void write_figures(const struct top_line *line, FILE *output)
{
    char cells[TOP_ORDERS][TABLE_CELL_SIZE];

    if (line->is_unknown)
        fprintf(output, COLUMNS, "-", "-", "-", "-", "-");
    else
        fprintf(output, COLUMNS, format_rate(cells[0], line->row->rate),
                format_share(cells[1], line->row, line->row->self),
                format_share(cells[2], line->row, line->row->total),
                format_duration(cells[3], line->p50), format_duration(cells[4], line->p99));
}

void top_table_write_lines(const struct top_table *table, size_t first, size_t count, size_t width,
                           FILE *output)
{
    const size_t room = MAX(width, COLUMNS_WIDTH + SHORTEN_LEAST_WIDTH) - COLUMNS_WIDTH;
    struct shortener shortener = {0};

    for (size_t i = first; i < table->lines.count && i - first < count; i++) {
        const struct top_line *line = &table->lines.items[i];
        struct xalloc_stream stream;

        fputs(name_of(table, line->function), xalloc_stream_open(&stream));
        if (!table->view->shows_callers)
            write_marks(table, line->row, stream.file);

        char *label = xalloc_stream_close(&stream);

        write_figures(line, output);
        escape_terminal(output, width ? shorten_label(&shortener, label, room) : label);
        fputc('\n', output);
        free(label);
    }
    shortener_free(&shortener);
}
