/* The command line of `sledtrace report`. */
#include "command/command.h"
#include "report/report.h"

static const struct option options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int run(int argc, char **argv)
{
    enum table_format format = TABLE_TEXT;
    struct traces traces;

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option == OPTION_FORMAT)
            format = command_table_format(optarg);
        else
            command_help(&report_command);
    }
    command_open_traces(&traces, argc, argv);
    report_functions(&traces, format, SIZE_MAX, stdout);
    traces_close(&traces);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}

const struct command report_command = {
    "report",
    "calls, total and self time, and percentiles for each function",
    "Usage: sledtrace report [OPTION...] TRACE...\n"
    "Lists the functions that ran, by total time. Total time includes callees and self time does\n"
    "not; min to max are the total times of single calls.\n"
    "\n"
    "  --format=text|csv|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace report app.sled | head\n"
    "  sledtrace report --format=csv server.sled server.sled.[0-9]* >functions.csv\n",
    run,
};
