/* The command line of `sledtrace report`. */
#include "common/text/glob.h"
#include "output/report/locks_report.h"
#include "output/report/report.h"
#include "sledtrace/command.h"
#include "util/shorten.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    OPTION_BY = OPTION_OWN,
    OPTION_SORT,
    OPTION_TOP,
    OPTION_CALLERS,
    OPTION_CALLEES,
    OPTION_LINES,
};

static const struct option options[] = {
    {"by", required_argument, NULL, OPTION_BY},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"top", required_argument, NULL, OPTION_TOP},
    {"callers", required_argument, NULL, OPTION_CALLERS},
    {"callees", required_argument, NULL, OPTION_CALLEES},
    {"lines", no_argument, NULL, OPTION_LINES},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void read_value(struct report_request *request, const char *text)
{
    if (request->by & REPORT_BY_VALUE)
        cli_usage_error("--by takes one value; run the report once for each");
    if (!value_choice_read(&request->value, text, strlen(text)))
        cli_usage_error("name the value, as in --by=value:request.key or --by=value:handle@return");
    request->by |= REPORT_BY_VALUE | REPORT_BY_FUNCTION;
}

static void read_by(struct report_request *request, const char *list)
{
    /* In the order of the bits of enum report_by. */
    static const char *const names[] = {"function", "thread", "module", "lock", "value:"};

    for (struct sled_glob item; sled_glob_next(&list, &item);) {
        char *word = xalloc_format("%.*s", (int)item.length, item.text);

        if (strncmp(word, "value:", strlen("value:")) == 0 || strcmp(word, "value") == 0)
            read_value(request, word + MIN(strlen(word), strlen("value:")));
        else
            request->by |= 1U << cli_choice("grouping", word, names, SLED_COUNT(names));
        free(word);
    }
}

static struct report_request read_request(int argc, char **argv)
{
    struct report_request request = {.terminal_width = shorten_terminal_width(stdout)};

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        if (option == OPTION_BY)
            read_by(&request, command_list("--by", NULL, optarg));
        else if (option == OPTION_SORT)
            request.sort = optarg;
        else if (option == OPTION_TOP)
            request.top = cli_number("--top", optarg, 1, UINT32_MAX);
        else if (option == OPTION_CALLERS)
            request.callers = command_list("--callers", request.callers, optarg);
        else if (option == OPTION_CALLEES)
            request.callees = command_list("--callees", request.callees, optarg);
        else if (option == OPTION_LINES)
            request.lines = true;
        else if (option == OPTION_FORMAT)
            request.format = command_table_format(optarg);
        else
            command_help(&report_command);
    }
    if (request.by & REPORT_BY_LOCK) {
        if (request.by != REPORT_BY_LOCK || request.lines || request.callers || request.callees)
            cli_usage_error("--by=lock goes with no other grouping, nor with --lines, --callers or "
                            "--callees; --thread and --under choose which waits count");
        report_locks_check_order(&request);
        return request;
    }
    if (request.by && !(request.by & REPORT_BY_FUNCTION) &&
        (request.lines || request.callers || request.callees))
        cli_usage_error("--lines, --callers and --callees are about functions; add them to --by, "
                        "as in --by=thread,function");
    if (request.by & REPORT_BY_VALUE && (request.callers || request.callees))
        cli_usage_error("--by=value goes with neither --callers nor --callees; --under chooses the "
                        "calls inside a function");
    report_check_order(&request);
    return request;
}

static int run(int argc, char **argv)
{
    struct report_request request = read_request(argc, argv);
    struct traces traces;

    command_open_traces(&traces, FOLDER_FOR_SUMS, argc, argv);
    if (request.by == REPORT_BY_LOCK)
        report_locks(&traces, &request, stdout);
    else
        report_functions(&traces, &request, stdout);
    traces_close(&traces);
    value_choice_free(&request.value);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}

const struct command report_command = {
    "report",
    "calls, total and self time, and percentiles for each function",
    "Usage: sledtrace report [OPTION...] TRACE...\n"
    "Lists the functions and tasks that ran, by total time. Total time includes callees and self\n"
    "time does not; min to max are the total times of single calls. Percentiles are within 1%.\n"
    "With waits=1, total time is also split into running, waiting and preempted.\n"
    "On a terminal, long names are shortened to fit; a pipe gets them whole.\n"
    "\n"
    "  --sort=COLUMN       order by any column, such as self, calls, p99, waiting or function\n"
    "  --top=N             only the first N rows\n"
    "  --by=thread|module  a row for each of those instead; with a list, such as\n"
    "                      thread,function, a row for each combination\n"
    "  --by=lock           the time lost at each lock, and to whom; record with waits=1\n"
    "  --by=value:EXPR     a row for each function and value of EXPR, or of GLOB@EXPR; record\n"
    "                      with values=\n"
    "  --callers=GLOB,...  the calls of these functions, with a row for each caller\n"
    "  --callees=GLOB,...  the calls that these functions make\n"
    "  --lines             each function's file and line, if it was compiled with -g\n"
    "  --binary=PATH       where a traced program, library or debug file is now, or its folder;\n"
    "                      may be repeated, and is used only if its build id matches\n"
    "  --format=text|csv|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace report --sort=self --top=10 --lines app.sled\n"
    "  sledtrace report --callers=parse app.sled\n"
    "  sledtrace report --by=thread,function app.sled\n"
    "  sledtrace report --by=value:request.command --sort=p99 server.sled\n"
    "  sledtrace report --format=csv server.sled server.sled.[0-9]* >functions.csv\n",
    OPTIONS_OF_CUTTING,
    run,
};
