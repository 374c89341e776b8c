/* The command line of `sledtrace annotations`. */
#include "output/report/report.h"
#include "sledtrace/command.h"

static void report(struct traces *traces, enum table_format format, FILE *output)
{
    traces_refuse_profiles(traces, "annotations");
    if (traces->filter.min_time)
        cli_usage_error("--min-time does not apply to annotations, which are listed as they "
                        "happen; for the long tasks, use 'sledtrace tree --calls'");
    report_annotations(traces, format, output);
}

static int run(int argc, char **argv)
{
    return command_run_table(&annotations_command, report, argc, argv);
}

const struct command annotations_command = {
    "annotations",
    "every task, marker, event, frame and counter value, in order of time",
    "Usage: sledtrace annotations [OPTION...] TRACE...\n"
    "Lists what each process marked by hand, in order of time: tasks, markers, events, frames,\n"
    "counters, metadata, pauses and generated code.\n"
    "\n"
    "  --format=text|csv|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace annotations app.sled | less\n"
    "  sledtrace annotations --format=csv app.sled | grep ,counter,\n",
    OPTIONS_OF_CUTTING,
    run,
};
