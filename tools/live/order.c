/* Finds the members of a family, and words an order for each. */
#include "live/order.h"

#include <stdlib.h>
#include <string.h>

#include "live/attach.h"
#include "live/grant.h"
#include "live/plans.h"
#include "live/process.h"
#include "util/cli.h"
#include "util/runtime_options.h"

struct round {
    pid_t first;
    bool may_attach;
    order_visitor *visit;
    void *argument;
};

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
static const char *given_path(const struct order *order)
{
    const char *path = order->command == SLED_CONTROL_SNAPSHOT ? order->words[0] : NULL;

    for (char **word = order->words; order->command == SLED_CONTROL_START && *word; word++)
        if (strncmp(*word, "output=", strlen("output=")) == 0)
            path = *word + strlen("output=");
    return path;
}

/* With `worker`, it differs from that of any other process. Free it. */
static char *own_path(const struct order *order, const struct channel *channel, bool worker)
{
    const char *given = given_path(order);
    char *path = path_for(channel, given);

    if (!worker || !*path || path[strlen(path) - 1] == '/' || strstr(given, "{pid}"))
        return path;

    char *own = xalloc_format("%s.%d", path, channel->pid);

    free(path);
    return own;
}

/* The order's text, with `path` for the one that was given. Free it. */
static char *text_for(const struct order *order, const char *path)
{
    if (order->command == SLED_CONTROL_SNAPSHOT)
        return xalloc_string(path ? path : "");

    char *text = xalloc_string("");

    for (char **word = order->words; *word; word++) {
        const size_t key_length = strcspn(*word, "=");
        const bool is_path = strncmp(*word, "output=", strlen("output=")) == 0;

        runtime_options_add(&text, *word, key_length, is_path ? path : *word + key_length + 1);
    }
    return text;
}

static enum channel_status ask_with(const struct order *order, const struct channel *channel,
                                    const char *path, struct reply *reply)
{
    char *text = text_for(order, path);

    if (order->announce)
        order->announce(text, order->listener);

    const enum channel_status status = channel_ask(channel, order->command, text, reply);

    free(text);
    return status;
}

/* For a process that may not write in the folder that root has named. */
static enum channel_status ask_with_grant(const struct order *order, const struct channel *channel,
                                          struct reply *reply)
{
    char *pattern = own_path(order, channel, channel->pid != order->pid);
    char *file = grant_file(channel->pid, pattern);
    enum channel_status status = CHANNEL_READY;

    if (file) {
        char *literal = runtime_options_literal(file);

        status = ask_with(order, channel, literal, reply);
        grant_withdraw_if_unused(file);
        free(literal);
    }
    free(file);
    free(pattern);
    return status;
}

/* A worker's start has its parent's very options, by which it knows whether it has inherited that
   start. It adds its id to the path itself, on finding the file taken. */
enum channel_status order_ask(const struct order *order, const struct channel *channel,
                              struct reply *reply)
{
    enum channel_status status =
        order->command == SLED_CONTROL_START ? plans_send(channel, order->words) : CHANNEL_READY;

    if (status != CHANNEL_READY)
        return status;

    const bool worker = channel->pid != order->pid && order->command == SLED_CONTROL_SNAPSHOT;
    char *path = given_path(order) ? own_path(order, channel, worker) : NULL;

    status = ask_with(order, channel, path, reply);
    if (path && status == CHANNEL_READY && reply->result == SLED_CONTROL_FAILED &&
        !channel->sees_other_files && grant_would_help(reply->messages))
        status = ask_with_grant(order, channel, reply);
    free(path);
    return status;
}

/* Where the first process listens, its options say which descendants do, and the rest are left. */
static enum channel_status visit_one(struct round *round, pid_t pid)
{
    struct channel channel;
    enum channel_status status = channel_open(&channel, pid, round->may_attach);

    if (pid == round->first && channel.name)
        round->may_attach = false;
    if (status == CHANNEL_READY)
        status = round->visit(&channel, round->argument);
    channel_close(&channel);
    return status;
}

static _Noreturn void explain_absence(pid_t pid)
{
    if (!process_is_alive(pid))
        cli_fail("%d: no such process", pid);
    cli_fail("%d: %s", pid, attach_why_not());
}

bool order_visit_family(const struct order *order, order_visitor *visit, void *argument)
{
    struct round round = {order->pid, true, visit, argument};
    const long leader = process_number(order->pid, "Tgid");

    if (leader > 0 && leader != order->pid)
        cli_fail("%d: that is a thread; give its process, %ld", order->pid, leader);

    const enum channel_status first = visit_one(&round, order->pid);
    bool failed = first == CHANNEL_FAILED, found = first != CHANNEL_ABSENT;
    /* Workers would only repeat what was wrong with a start. */
    const bool goes_on = order->children && !(failed && order->command == SLED_CONTROL_START);
    const pid_list descendants = goes_on ? process_descendants(order->pid) : (pid_list){0};

    for (size_t i = 0; i < descendants.count; i++) {
        const enum channel_status status = visit_one(&round, descendants.items[i]);

        failed |= status == CHANNEL_FAILED;
        found |= status != CHANNEL_ABSENT;
    }
    free(descendants.items);
    if (!found)
        explain_absence(order->pid);
    if (first == CHANNEL_ABSENT)
        cli_warn("%d: it cannot be traced, so only its descendants were asked", order->pid);
    return !failed;
}
