/* The report goes through memory, since a closed pipe must not cost the command its status. */
#include "sledtrace/record_report.h"

#include "output/report/report.h"
#include "util/cli.h"
#include "util/shorten.h"

#include <stdlib.h>

#define REPORTED_FUNCTIONS 20

/* Of its first function's values, one that is likely to tell calls apart, unlike an address. */
static const char *example_value(const struct trace *trace)
{
    const struct valued_function *valued = trace->values.functions.items;
    const struct sled_value_recipe *recipe = valued->recipes;

    while (recipe + 1 < valued->recipes + valued->count &&
           (recipe->form == SLED_FORM_HEX || !sled_recipe_has_route(recipe)))
        recipe++;
    return sled_plan_string(valued->plan, recipe->name);
}

static void point_to_values(const struct traces *traces)
{
    for (const struct trace *trace = traces->all; trace < traces->all + traces->count; trace++) {
        if (trace_has_values(trace) && !trace_is_profile(trace)) {
            cli_warn("see the values with 'sledtrace slowest', 'tree --calls' or 'report "
                     "--by=value:%s'",
                     example_value(trace));
            return;
        }
    }
}

void record_report(struct traces *traces)
{
    const struct report_request request = {.top = REPORTED_FUNCTIONS,
                                           .terminal_width = shorten_terminal_width(stderr)};
    struct xalloc_stream stream;
    const size_t left_out = report_functions(traces, &request, xalloc_stream_open(&stream));
    char *text = xalloc_stream_close(&stream);

    fputs(text, stderr);
    if (left_out)
        cli_warn("'sledtrace report' lists %zu more", left_out);
    point_to_values(traces);
    for (size_t i = 0; i < traces->count && i < RECORD_LISTED_TRACES; i++)
        cli_warn("recorded %s", traces->all[i].path);
    if (traces->count > RECORD_LISTED_TRACES)
        cli_warn("and %zu more traces beside those", traces->count - RECORD_LISTED_TRACES);
    free(text);
}
