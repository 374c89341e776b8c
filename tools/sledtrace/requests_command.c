/* The command line of `sledtrace requests`. */
#include "common/text/quantity.h"
#include "read/function_choice.h"
#include "sledtrace/command.h"
#include "sledtrace/request_listing.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_PIECES = OPTION_OWN,
    OPTION_PATHS,
    OPTION_BEGINS,
    OPTION_WHERE,
    OPTION_FULL_NAMES,
    OPTION_MEMORY,
    DEFAULT_TOP = 3,
};

struct order {
    struct request_listing listing;
    struct value_tests tests;
    const char *globs, *begins;
    uint64_t most_bytes;
};

static uint64_t read_memory(const char *text)
{
    uint64_t bytes;

    if (!sled_parse_size(text, &bytes) || !bytes)
        cli_usage_error("--memory takes a size, such as 8G, not '%s'", text);
    return bytes;
}

static void read_order(struct order *order, int argc, char **argv)
{
    static const struct option options[] = {
        {"top", required_argument, NULL, 'n'},
        {"pieces", required_argument, NULL, OPTION_PIECES},
        {"paths", required_argument, NULL, OPTION_PATHS},
        {"begins", required_argument, NULL, OPTION_BEGINS},
        {"where", required_argument, NULL, OPTION_WHERE},
        {"full-names", no_argument, NULL, OPTION_FULL_NAMES},
        {"memory", required_argument, NULL, OPTION_MEMORY},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request_listing *listing = &order->listing;

    for (int option; (option = command_next_option(argc, argv, "hn:", options)) != -1;) {
        if (option == 'n')
            listing->top = cli_number("--top", optarg, 0, UINT32_MAX);
        else if (option == OPTION_PIECES)
            listing->most_pieces = cli_number("--pieces", optarg, 1, UINT32_MAX);
        else if (option == OPTION_PATHS)
            listing->most_paths = cli_number("--paths", optarg, 1, UINT32_MAX);
        else if (option == OPTION_BEGINS)
            order->begins = command_list("--begins", order->begins, optarg);
        else if (option == OPTION_WHERE && !value_tests_add(&order->tests, optarg))
            cli_usage_error("--where takes EXPR=VALUE, as in --where=job.id=57, not '%s'", optarg);
        else if (option == OPTION_FULL_NAMES)
            listing->has_full_names = true;
        else if (option == OPTION_MEMORY)
            order->most_bytes = read_memory(optarg);
        else if (option == OPTION_FORMAT)
            listing->format = command_text_or_json(optarg);
        else if (option != OPTION_WHERE)
            command_help(&requests_command);
    }
    /* A missing or damaged file that looks like a trace is reported as that. */
    if (argc - optind > 1 && !command_names_traces(argc, argv) && !strstr(argv[optind], ".sled"))
        order->globs = command_list("GLOB", NULL, argv[optind++]);
}

static bool *choose_openers(struct functions *functions, const char *begins)
{
    if (!begins)
        return NULL;
    return strcmp(begins, "none") == 0 ? xalloc_zeroed(functions->all.count, sizeof(bool))
                                       : function_choice(functions, begins);
}

static void check_tests(const struct value_tests *tests, struct traces *traces)
{
    for (size_t i = 0; i < tests->all.count; i++) {
        bool *all = xalloc_zeroed(traces->functions.all.count, sizeof *all);

        memset(all, true, traces->functions.all.count);
        value_choice_narrow(&tests->all.items[i].choice, traces, all);
        free(all);
    }
}

static _Noreturn void explain_none(const struct order *order, const struct traces *traces)
{
    if (order->tests.all.count || filter_cuts(&traces->filter))
        cli_fail("no request is left; widen the options, or leave one out");
    if (order->globs)
        cli_fail("'%s' names no span, coroutine or followed function that ran; leave it out to "
                 "see which there are",
                 order->globs);
    cli_fail("no request was recorded; name the value that calls share, as in "
             "follow=submit@job.id,work@job.id, or mark the work with sled_span_begin and "
             "sled_span_end. C++20 coroutines need only be traced");
}

static int run(int argc, char **argv)
{
    struct order order = {
        .listing = {.top = DEFAULT_TOP, .most_pieces = REQUEST_DEFAULT_PIECES, .most_paths = 1}};
    struct traces traces;

    read_order(&order, argc, argv);
    command_open_traces(&traces, FOLDER_WITH_SNAPSHOTS, argc, argv);
    if (traces.filter.under || traces.filter.depth != FILTER_ANY_DEPTH)
        cli_usage_error(
            "--under and --depth would cut pieces out of requests; give a GLOB instead");
    traces_refuse_profiles(&traces, "requests");
    traces.may_overlap = true;
    traces_weave_samples(&traces);
    check_tests(&order.tests, &traces);

    bool *chosen = order.globs ? function_choice(&traces.functions, order.globs) : NULL;
    bool *openers = choose_openers(&traces.functions, order.begins);

    order.listing.query = (struct request_query){chosen, openers, .tests = &order.tests,
                                                 .most_bytes = order.most_bytes};
    if (!request_listing_print(&traces, order.listing))
        explain_none(&order, &traces);
    free(openers);
    free(chosen);
    value_tests_free(&order.tests);
    traces_close(&traces);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}

const struct command requests_command = {
    "requests",
    "the slowest requests, each across all its threads",
    "Usage: sledtrace requests [OPTION...] [GLOB[,GLOB...]] TRACE...\n"
    "Lists the slowest requests: spans, calls that share a value of follow=, and C++20 "
    "coroutines.\n"
    "Under each are its pieces in order, with the time that it was queued between them.\n"
    "A glob chooses them by a span's name or by a function.\n"
    "\n"
    "  -n, --top=N            how many requests; default 3\n"
    "  --pieces=N             how many pieces of each; default 20\n"
    "  --paths=N              how many call paths in each piece; default 1\n"
    "  --begins=GLOB,...      a call of these begins a new request with its value; by default the\n"
    "                         first item of follow= does; 'none' joins all calls with one value\n"
    "  --where=EXPR=VALUE     only requests with a piece that has that value; may be repeated\n"
    "  --thread=TID|GLOB,...  only requests with a piece on these threads\n"
    "  --from=TIME --to=TIME  only this part; requests that reach past it are marked\n"
    "  --min-time=TIME        only requests that took at least this long\n"
    "  --hide=GLOB,...        leave these functions out of the paths in the pieces\n"
    "  --through=GLOB,...     only requests, and paths in them, that go through these functions\n"
    "  --source=GLOB,...      hide all functions but those of these files\n"
    "  --binary=PATH          where a traced program or its debug file is now\n"
    "  --full-names           keep parameters and template arguments in names\n"
    "  --memory=SIZE          stop rather than take more than about this; default 2G\n"
    "  --format=text|json\n"
    "\n"
    "To have requests, record as in 'sledtrace record follow=submit@job.id,work@job.id -- "
    "./pool'.\n"
    "\n"
    "Examples:\n"
    "  sledtrace requests pool.sled\n"
    "  sledtrace record -o pool.sled follow=submit@job.id,work@job.id -- ./pool\n"
    "  sledtrace requests -n 10 --format=json 'http *' server.sled.snap*\n",
    OPTIONS_OF_NONE,
    run,
};
