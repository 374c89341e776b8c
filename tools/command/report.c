/* The command line of `sledtrace report`. */
#include "command/command.h"
#include "report/report.h"

static void report_all(struct traces *traces, enum table_format format, FILE *output)
{
    report_functions(traces, format, SIZE_MAX, output);
}

static int run(int argc, char **argv)
{
    return command_run_table(&report_command, report_all, argc, argv);
}

const struct command report_command = {
    "report",
    "calls, total and self time, and percentiles for each function",
    "Usage: sledtrace report [OPTION...] TRACE...\n"
    "Lists the functions and tasks that ran, by total time. Total time includes callees and self\n"
    "time does not; min to max are the total times of single calls. Percentiles are\n"
    "within 1%, or for a profile within 2.5%.\n"
    "\n"
    "  --format=text|csv|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace report app.sled | head\n"
    "  sledtrace report --format=csv server.sled server.sled.[0-9]* >functions.csv\n",
    run,
};
