/* Writes a table of typed columns as aligned text, CSV or JSON. */
#include "util/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/abi/portable.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/shorten.h"
#include "util/xalloc.h"

enum {
    COLUMN_GAP = 2,
    /* A longer cell pushes only its own row out of line. */
    WIDEST_COLUMN = 80,
    AMPLE_NAME = 32,
    BARE_NAME = 22,
};

const char *const table_format_names[TABLE_FORMATS] = {"text", "csv", "json"};

struct layout {
    size_t width;
    enum table_need need;
    bool is_left_out;
};

struct table {
    FILE *output;
    enum table_format format;
    const struct table_column *columns;
    size_t count;
    size_t last_shown;
    size_t rows;
    ARRAY(char) waiting; /* text only: the shown cells, each ending in a NUL */
    size_t terminal_width;
    struct shortener shortener;
    struct layout layout[];
};

const char *table_format_time(char buffer[TABLE_CELL_SIZE], uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;

    for (; value >= 999.5 && unit + 1 < SLED_COUNT(units); unit++)
        value /= 1000;
    const int decimals = unit == 0 ? 0 : (value < 99.95) + (value < 9.995);

    snprintf(buffer, TABLE_CELL_SIZE, "%.*f %s", decimals, value, units[unit]);
    return buffer;
}

const char *table_format_seconds(char buffer[TABLE_CELL_SIZE], uint64_t nanoseconds)
{
    snprintf(buffer, TABLE_CELL_SIZE, "%" PRIu64 ".%09" PRIu64, nanoseconds / 1000000000,
             nanoseconds % 1000000000);
    return buffer;
}

/* Several times faster than snprintf, which would be most of the cost of a large table. */
static inline char *format_digits(char buffer[TABLE_CELL_SIZE], uint64_t number, unsigned base)
{
    char *digit = buffer + TABLE_CELL_SIZE - 1;

    *digit = '\0';
    do {
        *--digit = "0123456789abcdef"[number % base];
        number /= base;
    } while (number != 0);
    return digit;
}

static const char *format_address(char buffer[TABLE_CELL_SIZE], uint64_t address)
{
    char *text = format_digits(buffer, address, 16);

    *--text = 'x';
    *--text = '0';
    return text;
}

static const char *format_unknown(enum table_format format)
{
    return (const char *const[]){
        [TABLE_TEXT] = "-", [TABLE_CSV] = "", [TABLE_JSON] = "null"}[format];
}

static const char *format_change(char buffer[TABLE_CELL_SIZE], enum table_type type, int64_t change,
                                 enum table_format format)
{
    const bool is_text = format == TABLE_TEXT;
    char time[TABLE_CELL_SIZE];

    if (change == TABLE_NO_CHANGE)
        return format_unknown(format);
    if (type == TABLE_PERCENT_CHANGE)
        snprintf(buffer, TABLE_CELL_SIZE, is_text ? "%+.1f%%" : "%.2f", (double)change / 100);
    else if (is_text)
        snprintf(buffer, TABLE_CELL_SIZE, "%c%.24s", change < 0 ? '-' : '+',
                 table_format_time(time, (uint64_t)imaxabs(change)));
    else
        snprintf(buffer, TABLE_CELL_SIZE, "%" PRId64, change);
    return buffer;
}

static const char *format_cell(char buffer[TABLE_CELL_SIZE], enum table_type type,
                               union table_cell cell, enum table_format format)
{
    switch (type) {
    case TABLE_STRING:
    case TABLE_NAME:
    case TABLE_JSON_TEXT:
        return cell.string;
    case TABLE_TIME_CHANGE:
    case TABLE_PERCENT_CHANGE:
        return format_change(buffer, type, cell.change, format);
    case TABLE_ADDRESS:
        return format_address(buffer, cell.number);
    case TABLE_BOOLEAN:
        return cell.number ? "true" : "false";
    case TABLE_PERCENT:
        snprintf(buffer, TABLE_CELL_SIZE, "%" PRIu64 ".%02" PRIu64 "%s", cell.number / 100,
                 cell.number % 100, format == TABLE_TEXT ? "%" : "");
        return buffer;
    case TABLE_TIME:
        if (cell.number == TABLE_NO_TIME)
            return format_unknown(format);
        if (format == TABLE_TEXT)
            return table_format_time(buffer, cell.number);
        break;
    case TABLE_ORDINAL:
        if (!cell.number)
            return format_unknown(format);
        break;
    case TABLE_VALUE:
        return "";
    case TABLE_NUMBER:
        break;
    }
    return format_digits(buffer, cell.number, 10);
}

static const char *column_name(const struct table *table, size_t column)
{
    return table->format == TABLE_TEXT ? table->columns[column].heading
                                       : table->columns[column].key;
}

static void keep_text_cell(struct table *table, size_t column, const char *text)
{
    const size_t size = strlen(text) + 1;
    const size_t width = escape_terminal_width(text);

    table->layout[column].width = MAX(table->layout[column].width, width);
    ARRAY_RESERVE(&table->waiting, table->waiting.count + size);
    memcpy(table->waiting.items + table->waiting.count, text, size);
    table->waiting.count += size;
}

static void write_csv_cell(const struct table *table, size_t column, const char *text,
                           const struct value *value)
{
    if (value)
        value_write(table->output, value, escape_csv);
    else if (table_is_string(table->columns[column].type))
        escape_csv(table->output, text);
    else
        fputs_unlocked(text, table->output);
    putc_unlocked(column == table->last_shown ? '\n' : ',', table->output);
}

static void write_json_cell(const struct table *table, size_t column, const char *text,
                            const struct value *value)
{
    const enum table_type type = table->columns[column].type;

    escape_json(table->output, table->columns[column].key);
    fputs_unlocked(": ", table->output);
    if (value)
        value_write_json(table->output, value);
    else if (table_is_string(type) || type == TABLE_ADDRESS)
        escape_json(table->output, text);
    else
        fputs_unlocked(text, table->output);
    fputs_unlocked(column == table->last_shown ? "}" : ", ", table->output);
}

/* `value` is NULL unless it takes the place of `text`. */
static void add_cell(struct table *table, size_t column, const char *text,
                     const struct value *value)
{
    if (table->format == TABLE_TEXT)
        keep_text_cell(table, column, text);
    else if (table->format == TABLE_CSV)
        write_csv_cell(table, column, text, value);
    else
        write_json_cell(table, column, text, value);
}

struct table *table_start(FILE *output, enum table_format format,
                          const struct table_column *columns, size_t count)
{
    struct table *table = xalloc_zeroed(1, sizeof *table + count * sizeof *table->layout);

    *table = (struct table){.output = output, .format = format, .columns = columns, .count = count};
    table->terminal_width = shorten_terminal_width(output);
    for (size_t i = 0; i < count; i++)
        if (column_name(table, i))
            table->last_shown = i;
    for (size_t i = 0; i < count && format != TABLE_JSON; i++)
        if (column_name(table, i))
            add_cell(table, i, column_name(table, i), NULL);
    return table;
}

void table_fit(struct table *table, size_t terminal_width)
{
    table->terminal_width = terminal_width;
}

void table_spare(struct table *table, size_t column, enum table_need need)
{
    table->layout[column].need = need;
}

void table_row(struct table *table, const union table_cell *cells)
{
    char buffer[TABLE_CELL_SIZE];

    if (table->format == TABLE_JSON)
        fputs_unlocked(table->rows ? ",\n  {" : "[\n  {", table->output);
    for (size_t i = 0; i < table->count; i++)
        if (column_name(table, i))
            add_cell(table, i, format_cell(buffer, table->columns[i].type, cells[i], table->format),
                     table->columns[i].type == TABLE_VALUE ? cells[i].value : NULL);
    table->rows++;
    cli_check_output(table->output);
}

static void write_spaces(FILE *output, size_t count)
{
    while (count-- > 0)
        putc_unlocked(' ', output);
}

static void write_text_cell(const struct table *table, size_t column, const char *text)
{
    const bool on_left = table_is_string(table->columns[column].type);
    const size_t width = escape_terminal_width(text);
    const size_t column_width = MIN(table->layout[column].width, (size_t)WIDEST_COLUMN);
    const size_t padding = width < column_width ? column_width - width : 0;

    write_spaces(table->output, on_left ? 0 : padding);
    escape_terminal(table->output, text);
    if (column == table->last_shown)
        putc_unlocked('\n', table->output);
    else
        write_spaces(table->output, COLUMN_GAP + (on_left ? padding : 0));
}

/* How long the longest line is, if no name is longer than `name_width`. */
static size_t line_width(const struct table *table, size_t name_width)
{
    size_t sum = 0;

    for (size_t i = 0; i < table->count; i++) {
        const size_t width = table->layout[i].width;

        if (column_name(table, i) && !table->layout[i].is_left_out)
            sum += COLUMN_GAP +
                   (table->columns[i].type == TABLE_NAME ? MIN(width, name_width) : width);
    }
    return sum - COLUMN_GAP;
}

static void leave_out(struct table *table, enum table_need need, size_t name_width)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->layout[i].need == need && line_width(table, name_width) > table->terminal_width)
            table->layout[i].is_left_out = true;
}

static void fit_to_terminal(struct table *table)
{
    size_t name_width = table->terminal_width;

    leave_out(table, TABLE_SPARE, AMPLE_NAME);
    leave_out(table, TABLE_USEFUL, BARE_NAME);
    while (name_width > SHORTEN_LEAST_WIDTH &&
           line_width(table, name_width) > table->terminal_width)
        name_width--;
    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i].type == TABLE_NAME)
            table->layout[i].width = MIN(table->layout[i].width, name_width);
}

static void write_text(struct table *table)
{
    if (table->terminal_width)
        fit_to_terminal(table);
    for (size_t offset = 0; offset < table->waiting.count;) {
        for (size_t i = 0; i < table->count; i++) {
            if (!column_name(table, i))
                continue;

            const char *text = table->waiting.items + offset;

            offset += strlen(text) + 1;
            if (table->terminal_width && table->columns[i].type == TABLE_NAME)
                text = shorten_label(&table->shortener, text, table->layout[i].width);
            if (!table->layout[i].is_left_out)
                write_text_cell(table, i, text);
        }
        cli_check_output(table->output);
    }
}

void table_finish(struct table *table)
{
    if (table->format == TABLE_TEXT)
        write_text(table);
    if (table->format == TABLE_JSON)
        fputs(table->rows ? "\n]\n" : "[]\n", table->output);
    shortener_free(&table->shortener);
    free(table->waiting.items);
    free(table);
}
