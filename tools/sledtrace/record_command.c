/* `sledtrace record`: runs a command under the runtime or attaches to one, then reports on what it
 * left. */
#include "common/options/modes.h"
#include "common/options/options.h"
#include "common/text/quantity.h"
#include "sledtrace/command.h"
#include "sledtrace/launch.h"
#include "sledtrace/record_report.h"
#include "sledtrace/record_running.h"
#include "sledtrace/run_traces.h"
#include "util/runtime_options.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"pid", required_argument, NULL, 'p'},
    {"duration", required_argument, NULL, OPTION_OWN},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const char *mode;
    unsigned needs; /* those of its settings, as in struct mode_request */
    char *output;
    char *settings; /* for SLED_OPTIONS */
    char **command;
    struct visit visit; /* its process is 0 without -p */
    bool has_duration;  /* by --duration */
};

static void add_setting(struct request *request, const char *key, size_t key_length,
                        const char *value)
{
    request->needs |= runtime_options_check(key, key_length, value);
    runtime_options_add(&request->settings, key, key_length, value);
    if (key_length == strlen("duration") && strncmp(key, "duration", key_length) == 0)
        sled_parse_time(value, &request->visit.duration_ns);
    else
        *ARRAY_PUSH(&request->visit.words) = xalloc_format("%.*s=%s", (int)key_length, key, value);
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

static void add_mode(struct request *request)
{
    if (!request->mode)
        request->mode =
            mode_table[mode_choose((struct mode_request){.needs = request->needs})].name;
    add_setting(request, "mode", strlen("mode"), request->mode);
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

    add_mode(request);
    if (!sled_same_word(request->mode, "off"))
        add_setting(request, "output", strlen("output"), path);
    setenv(SLED_RECORDED_VARIABLE, path, 1);
    free(path);
}

static void take_option(struct request *request, int option, char **argv)
{
    if (option == 'h')
        command_help(&record_command);
    if (option == 'o') {
        set_output(request, optarg);
    } else if (option == 'p') {
        if (request->visit.pid)
            cli_usage_error("-p is given twice; record one process, with its descendants");
        request->visit.pid = (pid_t)cli_number("-p", optarg, 1, INT_MAX);
    } else {
        request->visit.duration_ns = command_time("--duration", argv);
        request->has_duration = true;
        if (!request->visit.duration_ns)
            cli_usage_error("--duration: give a time above 0, or leave it out to end by Ctrl-C");
    }
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {.settings = xalloc_string("")};

    for (;;) {
        const int option = cli_next_option(argc, argv, "+ho:p:", options);

        if (option != -1)
            take_option(&request, option, argv);
        else if (optind < argc && strcmp(argv[optind - 1], "--") != 0 &&
                 take_setting(&request, argv[optind]))
            optind++;
        else
            break;
    }
    request.command = argv + optind;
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

static void report(const struct run_traces *found)
{
    struct traces traces;

    traces_open(&traces, found->paths.items, found->paths.count);
    record_report(&traces);
    traces_close(&traces);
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

static int record_new(struct request *request)
{
    const char *inherited = getenv("SLED_OPTIONS");
    struct run_traces found;
    bool missing = false;

    if (!*request->command)
        cli_usage_error("name a command to run, as in 'sledtrace record -- ./app'");
    if (request->has_duration)
        cli_usage_error("--duration needs -p PID; to trace only the start of a command, give "
                        "duration=TIME");
    add_mode_and_output(request);
    if (inherited && *inherited)
        cli_warn("replacing SLED_OPTIONS; give record its options as arguments");
    run_traces_start(&found, request->output);

    const struct launch_result result = launch(request->command, request->settings, glance, &found);

    signal(SIGPIPE, SIG_IGN);
    run_traces_collect(&found, WIFSIGNALED(result.status) ? result.pid : 0, result.end_ns);
    if (found.paths.count)
        report(&found);
    else
        missing = explain_no_trace(request);
    run_traces_free(&found);

    const int status = exit_status(request->command[0], result.status);

    return status == CLI_SUCCESS && missing ? CLI_FAILURE : status;
}

static int record_by_pid(struct request *request)
{
    if (*request->command)
        cli_usage_error("'%s' is not OPTION=VALUE, and -p takes no command", *request->command);
    add_mode(request);
    if (sled_same_word(request->mode, "off"))
        cli_usage_error("mode=off would record nothing; to stop tracing, use 'sledctl PID stop'");
    return record_running(&request->visit, request->output);
}

static int run(int argc, char **argv)
{
    struct request request = read_request(argc, argv);
    const int status = request.visit.pid ? record_by_pid(&request) : record_new(&request);

    visit_free(&request.visit);
    free(request.settings);
    free(request.output);
    return status;
}

const struct command record_command = {
    "record",
    "trace a command or a running process, and report",
    "Usage: sledtrace record [-o PATH] [OPTION=VALUE...] -- COMMAND...\n"
    "       sledtrace record -p PID [--duration=TIME] [-o PATH] [OPTION=VALUE...]\n"
    "Runs a program that is compiled with -fplugin=sled.so or speaks ITT, or a command that\n"
    "starts some, and reports on standard error. Exits with the command's status.\n"
    "With -p, traces a running process and its descendants, and then leaves them as they were.\n"
    "\n"
    "  -o, --output=PATH  where to write the trace; by default the command's name and .sled\n"
    "  -p, --pid=PID      attach to this process\n"
    "  --duration=TIME    with -p, stop after this long, such as 10s; by default at Ctrl-C\n"
    "  OPTION=VALUE       how to trace; mode=trace by default\n"
    "\n"
    "Examples:\n"
    "  sledtrace record -- ./app input.txt\n"
    "  sledtrace record -o parser.sled 'only=parse*' max_size=100M -- ./app\n"
    "  sledtrace record -p 4242 --duration=60s slow=handle@30ms budget=5%\n",
    OPTIONS_OF_RUNTIME,
    run,
};
