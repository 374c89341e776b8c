/* The report goes through memory, since a closed pipe must not cost the command its status. */
#include "sledtrace/record_report.h"

#include "output/report/report.h"
#include "util/cli.h"
#include "util/shorten.h"

#include <stdlib.h>

#define REPORTED_FUNCTIONS 20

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
    for (size_t i = 0; i < traces->count && i < RECORD_LISTED_TRACES; i++)
        cli_warn("recorded %s", traces->all[i].path);
    if (traces->count > RECORD_LISTED_TRACES)
        cli_warn("and %zu more traces beside those", traces->count - RECORD_LISTED_TRACES);
    free(text);
}
