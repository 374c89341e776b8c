/* `sledtrace record`: runs a command under the runtime, then reports on what it left. */
#include "common/options/modes.h"
#include "common/options/options.h"
#include "common/text/quantity.h"
#include "output/report/report.h"
#include "sledtrace/command.h"
#include "sledtrace/launch.h"
#include "sledtrace/run_traces.h"
#include "util/runtime_options.h"
#include "util/shorten.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REPORTED_FUNCTIONS 20
#define LISTED_TRACES 10
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const char *mode;
    unsigned needs; /* those of its settings, as in struct mode_request */
    char *output;
    char *settings; /* for SLED_OPTIONS */
    char **command;
};

static void add_setting(struct request *request, const char *key, size_t key_length,
                        const char *value)
{
    request->needs |= runtime_options_check(key, key_length, value);
    runtime_options_add(&request->settings, key, key_length, value);
}

static void set_output(struct request *request, const char *path)
{
    if (!*path)
        cli_usage_error("the trace's path is empty");
    free(request->output);
    request->output = xalloc_format("%s%s", path, runtime_options_missing_slash(path));
}

/* Returns false if `word` is not OPTION=VALUE. */
static bool take_setting(struct request *request, const char *word)
{
    const size_t length = strspn(word, LETTERS);

    if (!length || word[length] != '=')
        return false;
    runtime_options_check_word(word);
    if (strncmp(word, "mode=", length + 1) == 0)
        request->mode = word + length + 1;
    else if (strncmp(word, "output=", length + 1) == 0)
        set_output(request, word + length + 1);
    else
        add_setting(request, word, length, word + length + 1);
    return true;
}

/* The path is made absolute, so that a child that changes folder writes beside its parent. */
static void add_mode_and_output(struct request *request)
{
    if (!request->output) {
        char *name = runtime_options_literal(basename(request->command[0]));

        request->output = xalloc_format("%s.sled", name);
        free(name);
    }

    char *path = runtime_options_absolute(request->output);

    if (!request->mode)
        request->mode =
            mode_table[mode_choose((struct mode_request){.needs = request->needs})].name;
    add_setting(request, "mode", strlen("mode"), request->mode);
    if (!sled_same_word(request->mode, "off"))
        add_setting(request, "output", strlen("output"), path);
    setenv(SLED_RECORDED_VARIABLE, path, 1);
    free(path);
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {.settings = xalloc_string("")};

    for (;;) {
        const int option = cli_next_option(argc, argv, "+ho:", options);

        if (option == 'h')
            command_help(&record_command);
        if (option == 'o')
            set_output(&request, optarg);
        else if (optind < argc && strcmp(argv[optind - 1], "--") != 0 &&
                 take_setting(&request, argv[optind]))
            optind++;
        else
            break;
    }
    if (optind == argc)
        cli_usage_error("name a command to run, as in 'sledtrace record -- ./app'");
    request.command = argv + optind;
    add_mode_and_output(&request);
    return request;
}

/* Returns whether a trace should have appeared. */
static bool explain_no_trace(const struct request *request)
{
    const char *collector = launch_other_collector();

    if (sled_same_word(request->mode, "off")) {
        cli_warn("no trace was written, because of mode=off");
        return false;
    }
    if (sled_same_word(request->mode, "itt") && collector) {
        cli_warn("no trace was written: mode=itt sends calls to %s; unset " LAUNCH_ITT_VARIABLE
                 " to record them",
                 collector);
        return false;
    }
    cli_warn("%s left no trace at %s. Unless a 'sled:' line above says why:", request->command[0],
             request->output);
    cli_warn("  compile it with -fplugin=sled.so (with -flto, link with it too); 'sledmap PROGRAM' "
             "checks");
    if (collector)
        cli_warn("  its ITT calls go to %s; unset " LAUNCH_ITT_VARIABLE " to record them",
                 collector);
    else
        cli_warn("  without sleds, it is recorded only once it annotates or makes an ITT call");
    cli_warn("  link a static program with -lsled; others must be able to load libsled.so.1");
    cli_warn("  a set-uid program ignores SLED_OPTIONS, and sudo and env -i remove it");
    return true;
}

/* Goes through memory, since a closed pipe must not cost the command its status. */
static void report(const struct run_traces *found)
{
    struct xalloc_stream stream;
    struct traces traces;

    traces_open(&traces, found->paths.items, found->paths.count);

    const struct report_request request = {.top = REPORTED_FUNCTIONS,
                                           .terminal_width = shorten_terminal_width(stderr)};
    const size_t left_out = report_functions(&traces, &request, xalloc_stream_open(&stream));
    char *text = xalloc_stream_close(&stream);

    fputs(text, stderr);
    if (left_out)
        cli_warn("'sledtrace report' lists %zu more", left_out);
    for (size_t i = 0; i < traces.count && i < LISTED_TRACES; i++)
        cli_warn("recorded %s", traces.all[i].path);
    if (traces.count > LISTED_TRACES)
        cli_warn("and %zu more traces beside those", traces.count - LISTED_TRACES);
    traces_close(&traces);
    free(text);
}

static int exit_status(const char *command, int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    /* A shell stops its loop or script only if its own child died of the Ctrl-C. */
    if (WTERMSIG(wait_status) == SIGINT)
        raise(SIGINT);
    cli_warn("%s was ended by a signal: %s", command, strsignal(WTERMSIG(wait_status)));
    return 128 + WTERMSIG(wait_status);
}

static void glance(void *found)
{
    run_traces_glance(found);
}

static int run(int argc, char **argv)
{
    const struct request request = read_request(argc, argv);
    const char *inherited = getenv("SLED_OPTIONS");
    struct run_traces found;
    bool missing = false;

    if (inherited && *inherited)
        cli_warn("replacing SLED_OPTIONS; give record its options as arguments");
    run_traces_start(&found, request.output);

    const struct launch_result result = launch(request.command, request.settings, glance, &found);

    signal(SIGPIPE, SIG_IGN);
    run_traces_collect(&found, WIFSIGNALED(result.status) ? result.pid : 0, result.end_ns);
    if (found.paths.count)
        report(&found);
    else
        missing = explain_no_trace(&request);
    run_traces_free(&found);
    free(request.settings);
    free(request.output);

    const int status = exit_status(request.command[0], result.status);

    return status == CLI_SUCCESS && missing ? CLI_FAILURE : status;
}

const struct command record_command = {
    "record",
    "run a command, trace it, and report",
    "Usage: sledtrace record [-o PATH] [OPTION=VALUE...] -- COMMAND...\n"
    "Runs a program that is compiled with -fplugin=sled.so or speaks ITT, or a command that\n"
    "starts some, and reports on standard error. Exits with the command's status.\n"
    "\n"
    "  -o, --output=PATH  where to write the trace; by default the command's name and .sled\n"
    "  OPTION=VALUE       how to trace; mode=trace by default\n"
    "\n"
    "Examples:\n"
    "  sledtrace record -- ./app input.txt\n"
    "  sledtrace record -o parser.sled 'only=parse*' max_size=100M -- ./app\n",
    OPTIONS_OF_RUNTIME,
    run,
};
