/* A path's calls are summed, so of several, only the longest has its values shown. */
#include "output/report/slowest_values.h"

#include "output/values_json.h"
#include "replay/value_text.h"
#include "util/escape.h"
#include "util/table.h"

#include <inttypes.h>
#include <stdlib.h>

const struct slow_part *slowest_valued_part(const struct slowest *slowest,
                                            const struct slow_call *slow,
                                            const struct slow_part *part)
{
    for (uint32_t path = part->path; path && slow->valued_parts.count;
         path = slowest_path(slowest, path)->link.parent) {
        const uint32_t found = keymap_get(&slow->valued_parts, path);

        if (found)
            return &slow->parts.items[found - 1];
    }
    return NULL;
}

void slowest_write_call(FILE *output, struct functions *functions, uint32_t function,
                        const struct value_list *values, struct path_style *style)
{
    const char *name = function_name(functions, function);
    char *text = value_list_call(
        values && !style->has_full_names ? shorten_to_bare(&style->names, name) : name, values);

    escape_terminal(output, text);
    free(text);
}

void slowest_write_callee(FILE *output, struct functions *functions, const struct slow_part *part,
                          struct path_style *style)
{
    const struct valued_callee *callee = &part->callee;
    char time[TABLE_CELL_SIZE];

    if (callee->calls > 1)
        fprintf(output, "    the longest of %" PRIu64 " calls, at %s, was ", callee->calls,
                table_format_time(time, callee->longest));
    else
        fputs("    in ", output);
    slowest_write_call(output, functions, callee->function, callee->values, style);
    fputc('\n', output);
}

void slowest_write_callee_json(struct json *json, struct functions *functions,
                               const struct slow_part *part)
{
    json_open_object(json, "callee");
    json_string(json, "function", function_name(functions, part->callee.function));
    json_number(json, "calls", part->callee.calls);
    json_number(json, "longest_ns", part->callee.longest);
    values_write_json(json, "values", part->callee.values);
    json_close_object(json);
}
