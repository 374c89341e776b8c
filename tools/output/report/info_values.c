/* A row for each function, with the names that --by=value and --where take. */
#include "output/report/info_values.h"

#include "util/json.h"

#include <stdlib.h>

#define MOST_TEXT_ROWS 100

/* The caller frees it. */
static char *list_names(const struct valued_function *valued, enum table_format format)
{
    struct xalloc_stream stream;
    struct json json = {xalloc_stream_open(&stream), .is_spaced = true};

    if (format == TABLE_JSON)
        json_open_array(&json, NULL);
    for (uint32_t i = 0; i < valued->count; i++) {
        const char *name = sled_plan_string(valued->plan, valued->recipes[i].name);

        if (format == TABLE_JSON)
            json_string(&json, NULL, name);
        else
            fprintf(json.output, "%s%s", i ? ", " : "", name);
    }
    if (format == TABLE_JSON)
        json_close_array(&json);
    return xalloc_stream_close(&stream);
}

void info_write_values(FILE *output, enum table_format format, const struct trace *trace,
                       struct functions *functions)
{
    static const struct table_column columns[] = {
        {"function", "function", TABLE_NAME},
        {NULL, "values", TABLE_STRING},
        {"names", NULL, TABLE_JSON_TEXT},
    };
    struct table *table = table_start(output, format, columns, SLED_COUNT(columns));
    const size_t count = trace->values.functions.count;
    const size_t shown = format == TABLE_TEXT && count > MOST_TEXT_ROWS ? MOST_TEXT_ROWS : count;

    for (size_t i = 0; i < shown; i++) {
        const struct valued_function *valued = &trace->values.functions.items[i];
        char *names = list_names(valued, format);

        table_row(table,
                  (const union table_cell[]){{.string = function_name(functions, valued->function)},
                                             {.string = names},
                                             {.string = names}});
        free(names);
    }
    table_finish(table);
    if (shown < count)
        fprintf(output, "[%zu more; --format=json lists them]\n", count - shown);
}
