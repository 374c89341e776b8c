/* The command line of `sledtrace tree`. */
#include "output/report/report.h"
#include "sledtrace/command.h"

enum {
    OPTION_CALLS = OPTION_OWN,
    OPTION_TOP,
};

static const struct option options[] = {
    {"calls", no_argument, NULL, OPTION_CALLS},
    {"top", optional_argument, NULL, OPTION_TOP}, /* or it would be taken for a mistyped --to */
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int run(int argc, char **argv)
{
    enum table_format format = TABLE_TEXT;
    bool each_call = false;
    struct traces traces;

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        if (option == OPTION_CALLS)
            each_call = true;
        else if (option == OPTION_FORMAT)
            format = command_table_format(optarg);
        else if (option == OPTION_TOP)
            cli_usage_error("tree has no --top; shorten it with --depth=3 or --min-time=1ms");
        else
            command_help(&tree_command);
    }
    command_open_traces(&traces, FOLDER_FOR_SUMS, argc, argv);
    (each_call ? report_calls : report_tree)(&traces, format, stdout);
    traces_close(&traces);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}

const struct command tree_command = {
    "tree",
    "the call tree, merged or call by call",
    "Usage: sledtrace tree [OPTION...] TRACE...\n"
    "Shows the call tree, with the calls of each path merged and the longest paths first.\n"
    "\n"
    "  --calls  show every call instead, thread by thread, with any values that were recorded\n"
    "  --format=text|csv|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace tree app.sled\n"
    "  sledtrace tree --calls app.sled | less\n",
    OPTIONS_OF_CUTTING,
    run,
};
