/* Writes a table of typed columns as aligned text, CSV or a JSON array of objects. */
#ifndef SLED_TOOLS_TABLE_H
#define SLED_TOOLS_TABLE_H

#include "util/typed_value.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum table_format {
    TABLE_TEXT,
    TABLE_CSV,
    TABLE_JSON,
    TABLE_FORMATS,
};

/* "text", "csv" and "json", for cli_choice. */
extern const char *const table_format_names[TABLE_FORMATS];

enum table_type {
    TABLE_STRING,
    TABLE_NAME, /* a string that text on a terminal shortens to fit, as util/shorten.h says */
    TABLE_NUMBER,
    TABLE_ORDINAL, /* a number that starts from 1, and is not known if it is 0 */
    TABLE_TIME,    /* nanoseconds: "1.25 ms" in text, else the integer */
    TABLE_ADDRESS, /* 0x1f40; a string in JSON, whose readers round large numbers */
    TABLE_BOOLEAN,
    TABLE_PERCENT,     /* hundredths of a percent: "12.34%" in text, else 12.34 */
    TABLE_TIME_CHANGE, /* as TABLE_TIME and TABLE_PERCENT, but signed */
    TABLE_PERCENT_CHANGE,
    TABLE_VALUE,     /* only for CSV and JSON */
    TABLE_JSON_TEXT, /* only for JSON: a string that is JSON already */
};

static inline bool table_is_string(enum table_type type)
{
    return type == TABLE_STRING || type == TABLE_NAME;
}

/* A time that is not known: "-" in text, nothing in CSV, and null in JSON. */
#define TABLE_NO_TIME UINT64_MAX
#define TABLE_NO_CHANGE INT64_MIN

struct table_column {
    const char *key;     /* in CSV and JSON; NULL leaves the column out of them */
    const char *heading; /* in text; NULL leaves the column out of it */
    enum table_type type;
};

union table_cell {
    const char *string;        /* for TABLE_STRING; untrusted, and needed only during table_row */
    const struct value *value; /* for TABLE_VALUE */
    int64_t change;
    uint64_t number; /* for every other type */
};

/* CSV and JSON are written row by row; text waits for table_finish, to align its columns.
   `columns` must last until then. */
struct table *table_start(FILE *output, enum table_format format,
                          const struct table_column *columns, size_t count);

/* For text that reaches a terminal of that width by way of `output`; 0 means no terminal. */
void table_fit(struct table *table, size_t terminal_width);

enum table_need {
    TABLE_NEEDED,
    TABLE_SPARE,  /* gives way to long names */
    TABLE_USEFUL, /* gives way after those, if names would still be too short to know */
};

/* Lets a terminal leave that column out. */
void table_spare(struct table *table, size_t column, enum table_need need);

/* One cell for each column, shown or not. */
void table_row(struct table *table, const union table_cell *cells);

/* Also frees the table. */
void table_finish(struct table *table);

#define TABLE_CELL_SIZE 32

/* A time as text tables show it: "870 ns", "1.25 ms", "12.5 s". Returns `buffer`. */
const char *table_format_time(char buffer[TABLE_CELL_SIZE], uint64_t nanoseconds);

/* A moment as listings show it: "0.000001250". Returns `buffer`. */
const char *table_format_seconds(char buffer[TABLE_CELL_SIZE], uint64_t nanoseconds);

#endif
