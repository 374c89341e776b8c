/* The command line of `sledtrace slowest`. */
#include "common/text/glob.h"
#include "output/report/slowest_report.h"
#include "read/function_choice.h"
#include "read/sled/sled_reader.h"
#include "sledtrace/command.h"

#include <stdlib.h>

enum {
    OPTION_TOP = OPTION_OWN,
    OPTION_PATHS,
    DEFAULT_TOP = 3,
    MOST_TOP = 10000,
    DEFAULT_PATHS = 5,
};

struct request {
    enum table_format format;
    size_t top, paths;
    const char *globs;
};

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"top", required_argument, NULL, OPTION_TOP},
        {"paths", required_argument, NULL, OPTION_PATHS},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {TABLE_TEXT, DEFAULT_TOP, DEFAULT_PATHS, NULL};
    struct sled_glob first;
    struct sled_trace_header header;

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        if (option == OPTION_TOP)
            request.top = cli_number("--top", optarg, 1, MOST_TOP);
        else if (option == OPTION_PATHS)
            request.paths = cli_number("--paths", optarg, 1, UINT32_MAX);
        else if (option == OPTION_FORMAT)
            request.format = command_text_or_json(optarg);
        else
            command_help(&slowest_command);
    }

    const char *globs = argc - optind < 2 ? "" : argv[optind++];

    if (trace_peek(globs, &header))
        cli_usage_error("name the function first, as in 'sledtrace slowest parse %s'", globs);
    request.globs = globs;
    if (!sled_glob_next(&globs, &first))
        cli_usage_error("name a function and a trace, as in 'sledtrace slowest parse app.sled'");
    return request;
}

static int run(int argc, char **argv)
{
    const struct request request = read_request(argc, argv);
    struct traces traces;
    struct slowest slowest;

    command_open_traces(&traces, argc, argv);
    traces_refuse_profiles(&traces, "single calls");
    traces.may_overlap = true;

    bool *chosen = function_choice(&traces.functions, request.globs);

    slowest_find(&slowest, &traces, chosen, request.top);
    free(chosen);
    if (!slowest.calls.count && filter_cuts(&traces.filter))
        cli_fail("no call of '%s' is left after cutting down; widen the options, or leave one out",
                 request.globs);
    if (!slowest.calls.count)
        cli_fail("no call of '%s' was recorded; 'sledtrace report' lists the functions that ran",
                 request.globs);
    slowest_write(&slowest, &traces.functions, request.format, request.paths, stdout);
    slowest_free(&slowest);
    traces_close(&traces);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}

const struct command slowest_command = {
    "slowest",
    "the slowest calls of a function, and where each lost its time",
    "Usage: sledtrace slowest [OPTION...] GLOB[,GLOB...] TRACE...\n"
    "Lists the slowest calls of the matching functions and tasks. Under each are the call paths\n"
    "where it spent more self time than is typical, which is the median over the function's "
    "calls.\n"
    "A matching call inside another, as in recursion, counts as a part of the outer one.\n"
    "\n"
    "  --top=N              how many calls; default 3\n"
    "  --paths=N            how many paths for each; default 5\n"
    "  --format=text|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace slowest handle_request server.sled.snap*\n"
    "  sledtrace slowest --top=20 --format=json 'parse_*' app.sled\n",
    OPTIONS_OF_CUTTING,
    run,
};
