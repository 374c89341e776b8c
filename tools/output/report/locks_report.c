/* Locks that threads hold come first. A wait for any other kind is often a thread with nothing to
   do, and by its length would hide them. */
#include "output/report/locks_report.h"

#include "analysis/lock_tally.h"
#include "read/lock_names.h"
#include "replay/call_marks.h"
#include "replay/wait_text.h"
#include "util/cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum column {
    NAME,
    KIND,
    WAITS,
    TOTAL,
    MOST,
    PID,
    ADDRESS,
    WAITER_TID,
    WAITER,
    WAITER_TIME,
    HOLDER_TID,
    HOLDER,
    HOLDER_TIME,
    WAITER_LABEL,
    HOLDER_LABEL,
    LABEL,
    CALLER,
    MARKS,
    COLUMNS
};

static const struct table_column all_columns[COLUMNS] = {
    [NAME] = {"lock", NULL, TABLE_STRING},
    [KIND] = {"kind", "kind", TABLE_STRING},
    [WAITS] = {"waits", "waits", TABLE_NUMBER},
    [TOTAL] = {"total_ns", "total", TABLE_TIME},
    [MOST] = {"max_ns", "max", TABLE_TIME},
    [PID] = {"pid", NULL, TABLE_NUMBER},
    [ADDRESS] = {"address", NULL, TABLE_ADDRESS},
    [WAITER_TID] = {"waiter_tid", NULL, TABLE_ORDINAL},
    [WAITER] = {"waiter", NULL, TABLE_STRING},
    [WAITER_TIME] = {"waiter_ns", NULL, TABLE_TIME},
    [HOLDER_TID] = {"holder_tid", NULL, TABLE_ORDINAL},
    [HOLDER] = {"holder", NULL, TABLE_STRING},
    [HOLDER_TIME] = {"holder_ns", NULL, TABLE_TIME},
    [WAITER_LABEL] = {NULL, "main waiter", TABLE_STRING},
    [HOLDER_LABEL] = {NULL, "main holder", TABLE_STRING},
    [LABEL] = {NULL, "lock", TABLE_NAME},
    [CALLER] = {"caller", "caller", TABLE_NAME},
    [MARKS] = {"marks", NULL, TABLE_STRING},
};

struct report {
    const struct report_request *request;
    struct traces *traces;
    struct lock_names *names;
    enum column order;
    FILE *output;
};

static enum column find_order(const char *name)
{
    static const char *const names[] = {"waits", "total", "max"};

    for (enum column column = WAITS; name && column <= MOST; column++)
        if (strcmp(name, all_columns[column].key) == 0)
            return column;
    return name ? WAITS + (enum column)cli_choice("column", name, names, SLED_COUNT(names)) : TOTAL;
}

void report_locks_check_order(const struct report_request *request)
{
    find_order(request->sort);
}

static uint64_t amount_of(const struct lock_row *row, enum column column)
{
    return column == WAITS ? row->waits : column == MOST ? row->most : row->total;
}

static int in_order(const void *left, const void *right, void *context)
{
    const struct lock_row *a = left, *b = right;
    const enum column order = ((const struct report *)context)->order;

    if (lock_kind_is_held(a->kind) != lock_kind_is_held(b->kind))
        return lock_kind_is_held(a->kind) ? -1 : 1;
    if (amount_of(a, order) != amount_of(b, order))
        return amount_of(a, order) > amount_of(b, order) ? -1 : 1;
    return (a->address > b->address) - (a->address < b->address);
}

/* "4251 (janitor)". The caller frees it. */
static char *party_label(const struct lock_party *party)
{
    if (party->thread)
        return xalloc_format("%" PRIu32 " (%s)", party->tid, party->thread->id.name);
    return party->tid ? xalloc_format("%" PRIu32, party->tid) : xalloc_string("-");
}

/* Its three cells start with its tid. */
static void set_party(union table_cell *cells, const struct lock_party *party)
{
    cells[0].number = party->tid;
    cells[1].string = party->thread ? party->thread->id.name : "";
    cells[2].number = party->tid ? party->time : TABLE_NO_TIME;
}

static void write_row(const struct report *report, struct table *table, const struct lock_row *row)
{
    char words[MARKS_TEXT_SIZE];
    const char *marks = marks_text(words, row->has_open_wait ? 1U << CALL_UNFINISHED : 0);
    const char *no_caller = report->request->format == TABLE_TEXT ? "-" : "";
    char *found = lock_names_find(report->names, row->trace, row->address);
    char *name = found ? found : xalloc_format("0x%" PRIx64, row->address);
    char *label = *marks ? xalloc_format("%s  [%s]", name, marks) : xalloc_string(name);
    char *waiter = party_label(&row->waiter), *holder = party_label(&row->holder);
    union table_cell cells[COLUMNS] = {
        [NAME] = {.string = name},
        [KIND] = {.string = lock_kind_name(row->kind)},
        [WAITS] = {.number = row->waits},
        [TOTAL] = {.number = row->total},
        [MOST] = {.number = row->most},
        [PID] = {.number = row->trace->header.pid},
        [ADDRESS] = {.number = row->address},
        [WAITER_LABEL] = {.string = waiter},
        [HOLDER_LABEL] = {.string = holder},
        [LABEL] = {.string = label},
        [CALLER] = {.string = row->caller == FUNCTION_UNKNOWN
                                  ? no_caller
                                  : function_name(&report->traces->functions, row->caller)},
        [MARKS] = {.string = marks},
    };

    set_party(&cells[WAITER_TID], &row->waiter);
    set_party(&cells[HOLDER_TID], &row->holder);
    table_row(table, cells);
    free(holder);
    free(waiter);
    free(label);
    free(name);
}

static void write_table(const struct report *report, const struct lock_row *rows, size_t count,
                        const char *holder_heading)
{
    struct table_column columns[COLUMNS];

    memcpy(columns, all_columns, sizeof columns);
    columns[HOLDER_LABEL].heading = holder_heading;
    for (size_t i = 1; i < report->traces->count; i++)
        if (report->traces->all[i].header.pid != report->traces->all->header.pid)
            columns[PID].heading = "pid";

    struct table *table = table_start(report->output, report->request->format, columns, COLUMNS);

    table_fit(table, report->request->terminal_width);
    for (size_t i = 0; i < count; i++)
        write_row(report, table, &rows[i]);
    table_finish(table);
}

static void write_text(const struct report *report, const struct lock_row *rows, size_t count)
{
    size_t held = 0;

    while (held < count && lock_kind_is_held(rows[held].kind))
        held++;
    if (held)
        write_table(report, rows, held, "main holder");
    else
        fputs("No wait for a mutex or a rwlock was recorded.\n", report->output);
    if (held == count)
        return;
    fputs("\nWaits to be woken, which may be threads with nothing to do:\n", report->output);
    write_table(report, rows + held, count - held, "main waker");
}

void report_locks(struct traces *traces, const struct report_request *request, FILE *output)
{
    struct report report = {request, traces, NULL, find_order(request->sort), output};
    struct lock_tally tally;

    traces_refuse_profiles(traces, "--by=lock");
    traces_require_waits(traces, "--by=lock");
    lock_tally_build(&tally, traces);
    report.names = lock_names_open(&traces->functions);
    if (tally.rows.count)
        qsort_r(tally.rows.items, tally.rows.count, sizeof *tally.rows.items, in_order, &report);

    const size_t count = request->top ? MIN(tally.rows.count, request->top) : tally.rows.count;

    if (request->format == TABLE_TEXT)
        write_text(&report, tally.rows.items, count);
    else
        write_table(&report, tally.rows.items, count, NULL);
    lock_names_close(report.names);
    free(tally.rows.items);
}
