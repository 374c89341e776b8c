/* sledctl: starts, stops and saves the tracing of a running process. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/abi/plan_transfer.h"
#include "live/inspect/inspect.h"
#include "live/order.h"
#include "live/plans.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/runtime_options.h"
#include "util/xalloc.h"

/* The first four are sent to the process, and are in the order of enum sled_control_command. */
static const char *const command_names[] = {"status", "start", "stop", "snapshot", "stacks"};
static const char *const format_names[] = {"text", "json"};

enum action {
    ACTION_ORDER,
    ACTION_STACKS,
    ACTION_LIST,
};

struct request {
    enum action action;
    struct order order;
    const char *format; /* NULL if none was given */
};

static _Noreturn void help(void)
{
    puts("Usage: sledctl [--no-children] PID COMMAND\n"
         "       sledctl list\n"
         "Controls the tracing of a running process, and of its descendants. It must have been\n"
         "compiled with -fplugin=sled.so. It needs no options if you may ptrace it, and\n"
         "otherwise SLED_OPTIONS=control=1.\n"
         "\n"
         "Commands:\n"
         "  status                   what is being traced, and where to\n"
         "  start [OPTION=VALUE...]  start tracing\n"
         "  stop                     unpatch, and complete the trace\n"
         "  snapshot [PATH]          save a copy of the flight recording\n"
         "  stacks                   where each thread of this one process is, what it waits\n"
         "                           for, and any deadlock; it needs no sleds\n"
         "  list                     with no PID: the processes that have sleds\n"
         "start, stop and snapshot print the path of each process's file.\n"
         "\n"
         "Options:\n"
         "      --no-children    leave the descendants alone\n"
         "      --format=FORMAT  of stacks and list: text (the default) or json\n"
         "  -h, --help           show this\n"
         "      --version        show the version");
    runtime_options_write_help();
    puts("\n"
         "Examples:\n"
         "  sledctl 4242 start slow=handle_request@30ms budget=5% output=app.sled\n"
         "  sledctl 4242 snapshot now.sled\n"
         "  sledtrace report $(sledctl 4242 stop)\n"
         "  sledctl 4242 stacks");
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

static void check_words(const struct order *order, const char *command)
{
    char **word = order->words;

    if (order->command == SLED_CONTROL_SNAPSHOT && *word && !**word++)
        cli_usage_error("the snapshot's path is empty");
    if (order->command != SLED_CONTROL_START && *word)
        cli_usage_error("%s: '%s' is one argument too many; see 'sledctl --help'", command, *word);
    for (; *word; word++) {
        if (!strchr(*word, '='))
            cli_usage_error("start: '%s' is not OPTION=VALUE, such as mode=flight", *word);
        runtime_options_check_word(*word);
    }
}

static struct request parse_options(int argc, char **argv)
{
    enum {
        NO_CHILDREN = 256,
        FORMAT,
        VERSION
    };
    static const struct option options[] = {
        {"no-children", no_argument, NULL, NO_CHILDREN},
        {"format", required_argument, NULL, FORMAT},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, VERSION},
        {0},
    };
    struct request request = {.order.children = true};

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option == 'h')
            help();
        if (option == VERSION)
            cli_version();
        if (option == FORMAT)
            request.format =
                format_names[cli_choice("format", optarg, format_names, SLED_COUNT(format_names))];
        if (option == NO_CHILDREN)
            request.order.children = false;
    }
    return request;
}

static struct request parse(int argc, char **argv)
{
    struct request request = parse_options(argc, argv);
    struct order *order = &request.order;

    if (optind < argc && strcmp(argv[optind], "list") == 0) {
        request.action = ACTION_LIST;
        order->words = argv + optind + 1;
        check_words(order, "list");
        return request;
    }
    if (argc - optind < 2 || argv[optind][0] > '9')
        cli_usage_error("give a process's id and then a command, as in 'sledctl 4242 status'");

    const char *command = argv[optind + 1];

    order->pid = (pid_t)cli_number("PID", argv[optind], 1, INT_MAX);
    if (strcmp(command, "list") == 0)
        cli_usage_error("list takes no process; run 'sledctl list'");
    if (strcmp(command, "stacks") == 0)
        request.action = ACTION_STACKS;
    else
        order->command =
            SLED_CONTROL_STATUS +
            (unsigned)cli_choice("command", command, command_names, SLED_COUNT(command_names));
    if (request.format && request.action == ACTION_ORDER)
        cli_usage_error("%s has no --format; only stacks and list have", command);
    order->words = argv + optind + 2;
    check_words(order, command);
    return request;
}

static void print_line(const char *line)
{
    escape_terminal(stdout, line);
    putchar('\n');
}

static void print_lines(const char *text)
{
    char *copy = xalloc_string(text), *rest = NULL;

    for (const char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        print_line(line);
    free(copy);
}

static void print_reply(const struct order *order, const struct channel *channel,
                        const struct reply *reply)
{
    static bool printed;
    const bool is_status = order->command == SLED_CONTROL_STATUS;

    if (is_status)
        printf("%sprocess    %d\n", printed ? "\n" : "", channel->pid);
    printed = true;
    print_lines(reply->report);
    if (!*reply->path)
        return;
    if (is_status)
        fputs("trace      ", stdout);
    if (channel->sees_other_files)
        printf("/proc/%d/root", channel->pid);
    print_line(reply->path);
}

static enum channel_status converse(const struct channel *channel, void *argument)
{
    const struct order *order = argument;
    struct reply reply;
    const enum channel_status status = order_ask(order, channel, &reply);

    if (status != CHANNEL_READY)
        return status;

    /* A worker that was forked just after its parent's start has carried that on. */
    const bool inherited = reply.result == SLED_CONTROL_ALREADY && channel->pid != order->pid;

    if (!inherited)
        channel_relay(channel, &reply);
    if (!inherited && reply.result != SLED_CONTROL_DONE)
        return CHANNEL_FAILED;
    print_reply(order, channel, &reply);
    return CHANNEL_READY;
}

int main(int argc, char **argv)
{
    cli_start("sledctl");
    if (argc > 1 && strcmp(argv[1], SLED_PLANNER_ARGUMENT) == 0) {
        plans_answer_runtime(argc - 2, argv + 2);
        cli_finish_output(stdout);
        return CLI_SUCCESS;
    }

    struct request request = parse(argc, argv);
    const bool as_json = request.format && strcmp(request.format, "json") == 0;
    bool done = true;

    if (request.action == ACTION_LIST)
        inspect_list(as_json);
    else if (request.action == ACTION_STACKS)
        inspect_stacks(request.order.pid, as_json);
    else
        done = order_visit_family(&request.order, converse, &request.order);
    cli_finish_output(stdout);
    return done ? CLI_SUCCESS : CLI_FAILURE;
}
