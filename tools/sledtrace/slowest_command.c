/* The command line of `sledtrace slowest`. */
#include "analysis/call_copies.h"
#include "analysis/slowest_explain.h"
#include "common/text/glob.h"
#include "output/report/slowest_report.h"
#include "read/function_choice.h"
#include "sledtrace/command.h"
#include "sledtrace/request_listing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_TOP = OPTION_OWN,
    OPTION_PATHS,
    OPTION_FULL_NAMES,
    OPTION_WHERE,
    DEFAULT_TOP = 3,
    MOST_TOP = 10000,
    DEFAULT_PATHS = 5,
};

struct slowest_request {
    struct slowest_layout layout;
    size_t top;
    const char *globs; /* NULL for the functions that set the snapshots off */
    struct value_tests tests;
};

static _Noreturn void ask_for_function_and_trace(void)
{
    cli_usage_error("name a function and a trace, as in 'sledtrace slowest parse app.sled'");
}

static _Noreturn void ask_for_function_first(const char *trace)
{
    cli_usage_error("name the function first, as in 'sledtrace slowest parse %s'", trace);
}

/* A missing file that looks like a trace is reported as that. */
static bool looks_like_function(const char *operand)
{
    return !strstr(operand, ".sled") && !strchr(operand, '/') && access(operand, F_OK) != 0;
}

static void read_test(struct value_tests *tests, const char *text)
{
    if (!value_tests_add(tests, text))
        cli_usage_error(
            "--where takes EXPR=VALUE or EXPR!=VALUE, as in --where=request.key=user:57, "
            "not '%s'",
            text);
}

static struct slowest_request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"top", required_argument, NULL, OPTION_TOP},
        {"paths", required_argument, NULL, OPTION_PATHS},
        {"full-names", no_argument, NULL, OPTION_FULL_NAMES},
        {"where", required_argument, NULL, OPTION_WHERE},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct slowest_request request = {{TABLE_TEXT, DEFAULT_PATHS, false}, .top = DEFAULT_TOP};
    struct sled_glob first;

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        if (option == OPTION_TOP)
            request.top = cli_number("--top", optarg, 1, MOST_TOP);
        else if (option == OPTION_PATHS)
            request.layout.most_parts = cli_number("--paths", optarg, 1, UINT32_MAX);
        else if (option == OPTION_FULL_NAMES)
            request.layout.has_full_names = true;
        else if (option == OPTION_WHERE)
            read_test(&request.tests, optarg);
        else if (option == OPTION_FORMAT)
            request.layout.format = command_text_or_json(optarg);
        else
            command_help(&slowest_command);
    }
    if (optind < argc && command_names_traces(argc, argv)) {
        if (looks_like_function(argv[argc - 1]))
            ask_for_function_first(argv[optind]);
        return request;
    }

    const char *globs = argc - optind < 2 ? "" : argv[optind++];

    request.globs = globs;
    if (!sled_glob_next(&globs, &first))
        ask_for_function_and_trace();
    return request;
}

static bool *choose_triggers(const struct traces *traces, bool has_one_operand)
{
    bool *chosen = xalloc_zeroed(traces->functions.all.count, sizeof *chosen);
    bool has_any = false;

    for (size_t i = 0; i < traces->count; i++) {
        const uint32_t function = trace_function(&traces->all[i], traces->all[i].trigger.function);

        if (function != FUNCTION_UNKNOWN)
            chosen[function] = has_any = true;
    }
    has_any |= request_listing_choose_triggers(traces, chosen);
    if (!has_any && has_one_operand)
        ask_for_function_and_trace();
    if (!has_any)
        ask_for_function_first(traces->all->path);
    return chosen;
}

static _Noreturn void explain_no_call(const struct traces *traces, const char *globs)
{
    char *what = globs ? xalloc_format("'%s'", globs) : xalloc_string("a snapshot's function");

    if (filter_cuts(&traces->filter))
        cli_fail("no call of %s is left after cutting down; widen the options, or leave one out",
                 what);
    cli_fail("no call of %s was recorded; 'sledtrace report' lists the functions that ran", what);
}

static void explain_tests(const struct value_tests *tests, bool has_calls)
{
    if (tests->undecided)
        cli_warn("note: calls left out because the trace cannot tell whether they match: %" PRIu64,
                 tests->undecided);
    if (!has_calls && tests->failed + tests->undecided)
        cli_fail("no call matches --where, of %" PRIu64 " outermost ones; 'sledtrace report "
                 "--by=value:%s' lists the values that occur",
                 tests->failed + tests->undecided, tests->all.items->choice.name);
}

/* For when no chosen call was recorded. Returns false if no such span was either. */
static bool show_spans(struct traces *traces, struct slowest_request *request, const bool *chosen)
{
    bool has_label = false;

    for (size_t i = 0; i < traces->functions.all.count; i++)
        has_label |= chosen[i] && traces->functions.all.items[i].kind == FUNCTION_TASK;
    return has_label &&
           request_listing_print(
               traces, (struct request_listing){{chosen, .tests = &request->tests, .again = true},
                                                request->layout.format,
                                                request->top,
                                                REQUEST_DEFAULT_PIECES,
                                                request->layout.most_parts,
                                                request->layout.has_full_names,
                                                .is_of_slowest = true});
}

static int run(int argc, char **argv)
{
    struct slowest_request request = read_request(argc, argv);
    struct traces traces;
    struct slowest slowest;

    command_open_traces(&traces, FOLDER_WITH_SNAPSHOTS, argc, argv);
    call_copies_order_traces(&traces);
    traces_refuse_profiles(&traces, "single calls");
    traces.may_overlap = true;
    traces_weave_samples(&traces);

    bool *chosen = request.globs ? function_choice(&traces.functions, request.globs)
                                 : choose_triggers(&traces, argc - optind == 1);

    for (size_t i = 0; i < request.tests.all.count; i++)
        value_choice_narrow(&request.tests.all.items[i].choice, &traces, chosen);
    slowest_find(&slowest, &traces, chosen, &request.tests, request.top);
    explain_tests(&request.tests, slowest.calls.count);
    if (slowest.calls.count && slowest.spans)
        cli_warn("note: spans of the same name, such as tasks held across co_await, are left out: "
                 "%" PRIu64 "; 'sledtrace requests' lists them",
                 slowest.spans);
    if (slowest.calls.count) {
        slowest_explain(&slowest, &traces, request.layout.most_parts);
        slowest_write(&slowest, &traces.functions, request.layout, stdout);
    } else if (!show_spans(&traces, &request, chosen)) {
        explain_no_call(&traces, request.globs);
    }
    free(chosen);
    slowest_free(&slowest);
    traces_close(&traces);
    value_tests_free(&request.tests);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}

const struct command slowest_command = {
    "slowest",
    "the slowest calls of a function, and where each lost its time",
    "Usage: sledtrace slowest [OPTION...] GLOB[,GLOB...] TRACE...\n"
    "       sledtrace slowest [OPTION...] SNAPSHOT...\n"
    "Lists the slowest calls of the matching functions and tasks. Under each are the call paths\n"
    "where it spent more self time than is typical, which is the median over the function's "
    "calls.\n"
    "A matching call inside another, as in recursion, counts as a part of the outer one.\n"
    "With no glob, it takes the functions whose slow or stuck calls set the snapshots off.\n"
    "A folder stands for the traces in it. Write it as FOLDER/ if it is the first of several "
    "words.\n"
    "With waits=1 in the recording, it tells running from waiting and from being preempted, and\n"
    "shows each wait's file, or its lock and what the thread that held that was doing.\n"
    "\n"
    "  --top=N              how many calls; default 3\n"
    "  --paths=N            how many paths for each; default 5\n"
    "  --where=EXPR=VALUE   only the calls with that value, or with != those with another; may be\n"
    "                       repeated; record with values=\n"
    "  --binary=PATH        where a traced program, library or debug file is now, or its folder,\n"
    "                       for the names of locks; may be repeated\n"
    "  --full-names         keep parameters and template arguments in paths, and their starts\n"
    "  --format=text|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace slowest handle_request server.sled.snap*\n"
    "  sledtrace slowest server.sled.snap1\n"
    "  sledtrace slowest --where=request.command=GET handle_request server.sled\n"
    "  sledtrace slowest --top=20 --format=json 'parse_*' app.sled\n",
    OPTIONS_OF_CUTTING,
    run,
};
