/* The report goes through memory, since a closed pipe must not cost the command its status. */
#include "sledtrace/record_report.h"

#include "output/report/report.h"
#include "util/cli.h"
#include "util/shorten.h"

#include <stdlib.h>

#define REPORTED_FUNCTIONS 20

static void point_to_values(struct traces *traces)
{
    for (const struct trace *trace = traces->all; trace < traces->all + traces->count; trace++) {
        if (!trace_has_values(trace) || trace_is_profile(trace))
            continue;

        const struct valued_function *valued = trace->values.functions.items;

        cli_warn("'sledtrace slowest' and 'tree --calls' show each call's values, and 'sledtrace "
                 "report --by=value:%s %s' has a row for each",
                 sled_plan_string(valued->plan, valued->recipes->name), trace->path);
        return;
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
