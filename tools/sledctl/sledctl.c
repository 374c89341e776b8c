/* sledctl: starts, stops and saves the tracing of a running process. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/attach.h"
#include "live/channel.h"
#include "live/grant.h"
#include "live/process.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/runtime_options.h"

struct request {
    pid_t pid;
    enum sled_control_command command;
    char **words; /* ends with NULL */
    bool children;
};

static const char *const command_names[] = {"status", "start", "stop", "snapshot"};

static _Noreturn void help(void)
{
    puts("Usage: sledctl [--no-children] PID COMMAND\n"
         "Controls the tracing of a running process, and of its descendants. It must have been\n"
         "compiled with -fplugin=sled.so. It needs no options if you may ptrace it, and\n"
         "otherwise SLED_OPTIONS=control=1.\n"
         "\n"
         "Commands:\n"
         "  status                   what is being traced, and where to\n"
         "  start [OPTION=VALUE...]  start tracing\n"
         "  stop                     unpatch, and complete the trace\n"
         "  snapshot [PATH]          save a copy of the flight recording\n"
         "The last three print the path of each process's file.\n"
         "\n"
         "Options:\n"
         "      --no-children  leave the descendants alone\n"
         "  -h, --help         show this\n"
         "      --version      show the version");
    runtime_options_write_help();
    puts("\n"
         "Examples:\n"
         "  sledctl 4242 start slow=handle_request@30ms budget=5% output=app.sled\n"
         "  sledctl 4242 snapshot now.sled\n"
         "  sledtrace report $(sledctl 4242 stop)");
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

static void check_words(const struct request *request, const char *command)
{
    char **word = request->words;

    if (request->command == SLED_CONTROL_SNAPSHOT && *word && !**word++)
        cli_usage_error("the snapshot's path is empty");
    if (request->command != SLED_CONTROL_START && *word)
        cli_usage_error("%s: '%s' is one argument too many; see 'sledctl --help'", command, *word);
    for (; *word; word++) {
        if (!strchr(*word, '='))
            cli_usage_error("start: '%s' is not OPTION=VALUE, such as mode=flight", *word);
        runtime_options_check_word(*word);
    }
}

static struct request parse(int argc, char **argv)
{
    enum {
        NO_CHILDREN = 256,
        VERSION
    };
    static const struct option options[] = {
        {"no-children", no_argument, NULL, NO_CHILDREN},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, VERSION},
        {0},
    };
    struct request request = {.children = true};

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option == 'h')
            help();
        if (option == VERSION)
            cli_version();
        request.children = false;
    }
    if (argc - optind < 2 || argv[optind][0] > '9')
        cli_usage_error("give a process's id and then a command, as in 'sledctl 4242 status'");
    request.pid = (pid_t)cli_number("PID", argv[optind], 1, INT_MAX);
    request.command =
        SLED_CONTROL_STATUS +
        (unsigned)cli_choice("command", argv[optind + 1], command_names, SLED_COUNT(command_names));
    request.words = argv + optind + 2;
    check_words(&request, argv[optind + 1]);
    return request;
}

/* A path of the user's, as the process must be given it. Free it. */
static char *path_for(const struct channel *channel, const char *path)
{
    if (channel->sees_other_files || !*path)
        return xalloc_string(path);

    char *given = xalloc_format("%s%s", path, runtime_options_missing_slash(path));
    char *full = runtime_options_absolute(given);

    free(given);
    return full;
}

/* The path that the user gave for the command's file, or NULL. */
static const char *given_path(const struct request *request)
{
    const char *path = request->command == SLED_CONTROL_SNAPSHOT ? request->words[0] : NULL;

    for (char **word = request->words; request->command == SLED_CONTROL_START && *word; word++)
        if (strncmp(*word, "output=", strlen("output=")) == 0)
            path = *word + strlen("output=");
    return path;
}

/* With `worker`, it differs from that of any other process. Free it. */
static char *own_path(const struct request *request, const struct channel *channel, bool worker)
{
    const char *given = given_path(request);
    char *path = path_for(channel, given);

    if (!worker || !*path || path[strlen(path) - 1] == '/' || strstr(given, "{pid}"))
        return path;

    char *own = xalloc_format("%s.%d", path, channel->pid);

    free(path);
    return own;
}

/* The request's text, with `path` for the one that was given. Free it. */
static char *text_for(const struct request *request, const char *path)
{
    if (request->command == SLED_CONTROL_SNAPSHOT)
        return xalloc_string(path ? path : "");

    char *text = xalloc_string("");

    for (char **word = request->words; *word; word++) {
        const size_t key_length = strcspn(*word, "=");
        const bool is_path = strncmp(*word, "output=", strlen("output=")) == 0;

        runtime_options_add(&text, *word, key_length, is_path ? path : *word + key_length + 1);
    }
    return text;
}

static enum channel_status ask_with(const struct request *request, const struct channel *channel,
                                    const char *path, struct reply *reply)
{
    char *text = text_for(request, path);
    const enum channel_status status = channel_ask(channel, request->command, text, reply);

    free(text);
    return status;
}

/* For a process that may not write in the folder that root has named. */
static enum channel_status ask_with_grant(const struct request *request,
                                          const struct channel *channel, struct reply *reply)
{
    char *pattern = own_path(request, channel, channel->pid != request->pid);
    char *file = grant_file(channel->pid, pattern);
    enum channel_status status = CHANNEL_READY;

    if (file) {
        char *literal = runtime_options_literal(file);

        status = ask_with(request, channel, literal, reply);
        grant_withdraw_if_unused(file);
        free(literal);
    }
    free(file);
    free(pattern);
    return status;
}

/* A worker's start has its parent's very options, by which it knows whether it has inherited that
   start. It adds its id to the path itself, on finding the file taken. */
static enum channel_status ask(const struct request *request, const struct channel *channel,
                               struct reply *reply)
{
    const bool worker = channel->pid != request->pid && request->command == SLED_CONTROL_SNAPSHOT;
    char *path = given_path(request) ? own_path(request, channel, worker) : NULL;
    enum channel_status status = ask_with(request, channel, path, reply);

    if (path && status == CHANNEL_READY && reply->result == SLED_CONTROL_FAILED &&
        !channel->sees_other_files && grant_would_help(reply->messages))
        status = ask_with_grant(request, channel, reply);
    free(path);
    return status;
}

static void print_line(const char *line)
{
    escape_terminal(stdout, line);
    putchar('\n');
}

/* Messages, if `speaker` is not 0. */
static void print_lines(const char *text, pid_t speaker)
{
    char *copy = xalloc_string(text), *rest = NULL;

    for (const char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (speaker)
            cli_warn("%d: %s", speaker, line);
        else
            print_line(line);
    }
    free(copy);
}

static void print_reply(const struct request *request, const struct channel *channel,
                        const struct reply *reply)
{
    static bool printed;
    const bool is_status = request->command == SLED_CONTROL_STATUS;

    if (is_status)
        printf("%sprocess    %d\n", printed ? "\n" : "", channel->pid);
    printed = true;
    print_lines(reply->report, 0);
    if (!*reply->path)
        return;
    if (is_status)
        fputs("trace      ", stdout);
    if (channel->sees_other_files)
        printf("/proc/%d/root", channel->pid);
    print_line(reply->path);
}

static enum channel_status converse(const struct request *request, const struct channel *channel)
{
    struct reply reply;
    const enum channel_status status = ask(request, channel, &reply);

    if (status != CHANNEL_READY)
        return status;

    /* A worker that was forked just after its parent's start has carried that on. */
    const bool inherited = reply.result == SLED_CONTROL_ALREADY && channel->pid != request->pid;

    if (!inherited)
        print_lines(reply.messages, channel->pid);
    if (!inherited && reply.result != SLED_CONTROL_DONE)
        return CHANNEL_FAILED;
    print_reply(request, channel, &reply);
    return CHANNEL_READY;
}

/* Where the first process listens, its options say which descendants do, and the rest are left. */
static enum channel_status command_one(const struct request *request, pid_t pid)
{
    static bool may_attach = true;
    struct channel channel;
    enum channel_status status = channel_open(&channel, pid, may_attach);

    if (pid == request->pid && channel.name)
        may_attach = false;
    if (status == CHANNEL_READY)
        status = converse(request, &channel);
    channel_close(&channel);
    return status;
}

static _Noreturn void explain_absence(pid_t pid)
{
    if (!process_is_alive(pid))
        cli_fail("%d: no such process", pid);
    cli_fail("%d: %s", pid, attach_why_not());
}

int main(int argc, char **argv)
{
    cli_start("sledctl");

    const struct request request = parse(argc, argv);
    const long leader = process_number(request.pid, "Tgid");

    if (leader > 0 && leader != request.pid)
        cli_fail("%d: that is a thread; give its process, %ld", request.pid, leader);

    const enum channel_status first = command_one(&request, request.pid);
    bool failed = first == CHANNEL_FAILED, found = first != CHANNEL_ABSENT;
    /* Workers would only repeat what was wrong with a start. */
    const bool goes_on = request.children && !(failed && request.command == SLED_CONTROL_START);
    const pid_list descendants = goes_on ? process_descendants(request.pid) : (pid_list){0};

    for (size_t i = 0; i < descendants.count; i++) {
        const enum channel_status status = command_one(&request, descendants.items[i]);

        failed |= status == CHANNEL_FAILED;
        found |= status != CHANNEL_ABSENT;
    }
    free(descendants.items);
    if (!found)
        explain_absence(request.pid);
    if (first == CHANNEL_ABSENT)
        cli_warn("%d: it cannot be traced, so only its descendants were asked", request.pid);
    cli_finish_output(stdout);
    return failed ? CLI_FAILURE : CLI_SUCCESS;
}
