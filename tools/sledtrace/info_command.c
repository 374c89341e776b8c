/* The command line of `sledtrace info`. */
#include "output/report/report.h"
#include "sledtrace/command.h"

enum {
    OPTION_CHECK = OPTION_OWN,
    OPTION_ALLOW
};

static const struct option options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"allow", required_argument, NULL, OPTION_ALLOW},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static enum cli_status check(struct traces *traces, enum trace_state allowed)
{
    traces->least_stated = TRACE_UNENDED;
    traces_replay(traces, &(struct call_sink){0});
    for (size_t i = 0; i < traces->count; i++)
        if (notices_state(&traces->all[i].notices) > allowed)
            return CLI_FAILURE;
    return CLI_SUCCESS;
}

static int run(int argc, char **argv)
{
    enum table_format format = TABLE_TEXT;
    enum trace_state allowed = TRACE_WHOLE;
    enum cli_status status = CLI_SUCCESS;
    bool checking = false, has_format = false;
    struct traces traces;

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        has_format |= option == OPTION_FORMAT;
        if (option == OPTION_FORMAT)
            format = command_text_or_json(optarg);
        else if (option == OPTION_CHECK)
            checking = true;
        else if (option == OPTION_ALLOW)
            allowed = command_allowed_state(optarg);
        else
            command_help(&info_command);
    }
    if (checking ? has_format : allowed != TRACE_WHOLE)
        cli_usage_error(checking ? "--check prints nothing to format" : "--allow needs --check");
    if (command_cuts())
        cli_usage_error("info describes whole traces; to cut them down, use report or tree");
    command_open_files(&traces, argc, argv);
    if (checking)
        status = check(&traces, allowed);
    else
        report_info(&traces, format, stdout);
    traces_close(&traces);
    cli_finish_output(stdout);
    return (int)status;
}

const struct command info_command = {
    "info",
    "the process, its modules and threads, and how the trace ended",
    "Usage: sledtrace info [OPTION...] TRACE...\n"
    "Describes each trace: its process, modules, threads, events, losses and ending, the\n"
    "annotations of each domain, JIT methods, what the budget dropped, and for a flight recording\n"
    "its trigger and how far back each thread reaches.\n"
    "\n"
    "  --format=text|json\n"
    "  --check        print only what is wrong, and exit with 1 unless every trace is whole\n"
    "  --allow=STATE  with --check, pass this state and those above it\n"
    "\n"
    "States:\n"
    "  whole       nothing is missing\n"
    "  unended     sound to its last event, but the process was killed or is still running\n"
    "  incomplete  the recorder left something out, and said so\n"
    "  damaged     the file is cut off or corrupt\n"
    "\n"
    "Examples:\n"
    "  sledtrace info app.sled\n"
    "  sledtrace info --check --allow=unended crash.sled\n",
    OPTIONS_OF_READING,
    run,
};
