/* Writes the paired functions of `diff` as a table. */
#include "output/report/diff_report.h"

#include "output/report/function_label.h"
#include "output/split.h"
#include "replay/call_marks.h"

#include <math.h>
#include <stdlib.h>

/* Text has the split beside the change, and CSV and JSON have it last. */
enum {
    SHOWN_SPLIT = 5,
    OLD_CALLS = SHOWN_SPLIT + SPLIT_PARTS,
    NEW_CALLS,
    KEYED_SPLIT = NEW_CALLS + 5,
    LABEL = KEYED_SPLIT + SPLIT_PARTS,
    COLUMNS
};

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

/* In a sum, a function that did not run took no time; but it has no mean. */
static int64_t part_change(const struct diff *diff, const struct diff_row *row,
                           enum split_part part, enum table_format format)
{
    uint64_t parts[DIFF_SIDES] = {0};

    for (enum diff_side side = 0; side < DIFF_SIDES; side++) {
        if (row->values[side] != TABLE_NO_TIME)
            parts[side] = split_cell(row->values[side], row->off[side], part, format);
        else if (diff->measure == DIFF_MEAN)
            return TABLE_NO_CHANGE;
    }
    return (int64_t)(parts[DIFF_NEW] - parts[DIFF_OLD]);
}

static void write_row(struct table *table, const struct diff *diff, const struct diff_row *row,
                      enum table_format format)
{
    const struct tally_row *old = row->sides[DIFF_OLD], *new = row->sides[DIFF_NEW];
    const struct functions *functions = &diff->traces[new ? DIFF_NEW : DIFF_OLD].functions;
    const uint32_t function = (new ? new : old)->function;
    const char *status = status_of(row);
    char *name = label_of_function(functions, function, row->name, row->marks);
    char *label = xalloc_format(*status ? "%s  [%s]" : "%s%s", name, status);
    char words[MARKS_TEXT_SIZE];
    union table_cell cells[COLUMNS] = {
        {.string = row->name},
        {.change = diff_self_change(row)},
        {.number = row->values[DIFF_OLD]},
        {.number = row->values[DIFF_NEW]},
        {.change = growth_of(row)},
        [OLD_CALLS] = {.number = old ? old->calls : 0},
        {.number = new ? new->calls : 0},
        {.string = status},
        {.string = marks_text(words, row->marks)},
        {.string = function_kind_name(functions->all.items[function].kind)},
        {.string = function_domain(functions, function)},
        [LABEL] = {.string = label},
    };

    for (enum split_part part = 0; part < SPLIT_PARTS; part++)
        cells[SHOWN_SPLIT + part].change = cells[KEYED_SPLIT + part].change =
            function_nests(&functions->all.items[function]) ? part_change(diff, row, part, format)
                                                            : TABLE_NO_CHANGE;
    table_row(table, cells);
    free(label);
    free(name);
}

static bool is_listed(const struct diff *diff, size_t index, size_t top)
{
    return index < top || diff->rows.items[index].fails;
}

static void add_split(struct table_column columns[COLUMNS], const struct diff *diff,
                      enum table_format format, size_t top)
{
    static const char *const keys[SPLIT_PARTS] = {"running_change_ns", "waiting_change_ns",
                                                  "preempted_change_ns", "unclassified_change_ns"};
    bool has_unknown = false;

    for (size_t i = 0; i < diff->rows.count; i++)
        for (enum diff_side side = 0; side < DIFF_SIDES && is_listed(diff, i, top); side++)
            has_unknown |= unknown_is_material(diff->rows.items[i].values[side],
                                               diff->rows.items[i].off[side]);
    for (enum split_part part = 0; part < split_count(diff->has_split, has_unknown, format);
         part++) {
        columns[SHOWN_SPLIT + part] =
            (struct table_column){NULL, split_heading(part), TABLE_TIME_CHANGE};
        columns[KEYED_SPLIT + part] = (struct table_column){keys[part], NULL, TABLE_TIME_CHANGE};
    }
}

void diff_write(const struct diff *diff, enum table_format format, size_t top, FILE *output)
{
    char *old = xalloc_format("old %s", diff_measure_names[diff->measure]);
    char *new = xalloc_format("new %s", diff_measure_names[diff->measure]);
    struct table_column columns[COLUMNS] = {
        {"function", NULL, TABLE_STRING},
        {"self_change_ns", "self", TABLE_TIME_CHANGE},
        {"old_ns", old, TABLE_TIME},
        {"new_ns", new, TABLE_TIME},
        {"change_percent", "change", TABLE_PERCENT_CHANGE},
        [OLD_CALLS] = {"old_calls", "old calls", TABLE_NUMBER},
        {"new_calls", "new calls", TABLE_NUMBER},
        {"status", NULL, TABLE_STRING},
        {"marks", NULL, TABLE_STRING},
        {"kind", NULL, TABLE_STRING},
        {"domain", NULL, TABLE_STRING},
        [LABEL] = {NULL, "function", TABLE_NAME},
    };

    add_split(columns, diff, format, top);

    struct table *table = table_start(output, format, columns, SLED_COUNT(columns));

    table_spare(table, OLD_CALLS, diff->has_split ? TABLE_USEFUL : TABLE_NEEDED);
    table_spare(table, NEW_CALLS, diff->has_split ? TABLE_USEFUL : TABLE_NEEDED);
    for (size_t i = 0; i < diff->rows.count; i++)
        if (is_listed(diff, i, top))
            write_row(table, diff, &diff->rows.items[i], format);
    table_finish(table);
    free(old);
    free(new);
}
