/* Writes the paired functions of `diff` as a table. */
#include "output/report/diff_report.h"

#include "output/report/function_label.h"
#include "replay/call_marks.h"

#include <math.h>
#include <stdlib.h>

/* In hundredths of a percent. */
static int64_t growth_of(const struct diff_row *row)
{
    const double old = (double)row->values[DIFF_OLD], new = (double)row->values[DIFF_NEW];

    if (!row->is_comparable || !row->values[DIFF_OLD])
        return TABLE_NO_CHANGE;
    return llround(fmin((new - old) / old * 10000, 1e15));
}

static const char *status_of(const struct diff_row *row)
{
    if (!row->sides[DIFF_OLD] || !row->sides[DIFF_NEW])
        return row->sides[DIFF_OLD] ? "only old" : "only new";
    if (row->is_bound)
        return "not judged";
    return row->fails ? "too slow" : "";
}

static void write_row(struct table *table, const struct diff *diff, const struct diff_row *row)
{
    const struct tally_row *old = row->sides[DIFF_OLD], *new = row->sides[DIFF_NEW];
    const struct functions *functions = &diff->traces[new ? DIFF_NEW : DIFF_OLD].functions;
    const uint32_t function = (new ? new : old)->function;
    const char *status = status_of(row);
    char *name = label_of_function(functions, function, row->name, row->marks);
    char *label = xalloc_format(*status ? "%s  [%s]" : "%s%s", name, status);
    char words[MARKS_TEXT_SIZE];
    const union table_cell cells[] = {
        {.string = row->name},
        {.change = diff_self_change(row)},
        {.number = row->values[DIFF_OLD]},
        {.number = row->values[DIFF_NEW]},
        {.change = growth_of(row)},
        {.number = old ? old->calls : 0},
        {.number = new ? new->calls : 0},
        {.string = status},
        {.string = marks_text(words, row->marks)},
        {.string = function_kind_name(functions->all.items[function].kind)},
        {.string = function_domain(functions, function)},
        {.string = label},
    };

    table_row(table, cells);
    free(label);
    free(name);
}

void diff_write(const struct diff *diff, enum table_format format, size_t top, FILE *output)
{
    char *old = xalloc_format("old %s", diff_measure_names[diff->measure]);
    char *new = xalloc_format("new %s", diff_measure_names[diff->measure]);
    const struct table_column columns[] = {
        {"function", NULL, TABLE_STRING},
        {"self_change_ns", "self", TABLE_TIME_CHANGE},
        {"old_ns", old, TABLE_TIME},
        {"new_ns", new, TABLE_TIME},
        {"change_percent", "change", TABLE_PERCENT_CHANGE},
        {"old_calls", "old calls", TABLE_NUMBER},
        {"new_calls", "new calls", TABLE_NUMBER},
        {"status", NULL, TABLE_STRING},
        {"marks", NULL, TABLE_STRING},
        {"kind", NULL, TABLE_STRING},
        {"domain", NULL, TABLE_STRING},
        {NULL, "function", TABLE_NAME},
    };
    struct table *table = table_start(output, format, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < diff->rows.count; i++)
        if (i < top || diff->rows.items[i].fails)
            write_row(table, diff, &diff->rows.items[i]);
    table_finish(table);
    free(old);
    free(new);
}
