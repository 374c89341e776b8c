/* Sends plans ahead of a start, or prints one for the runtime that asks. */
#include "live/plans.h"

#include "common/abi/plan_transfer.h"
#include "common/text/plan_text.h"
#include "live/planner.h"
#include "util/cli.h"
#include "util/xalloc.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef ARRAY(struct value_planning) planning_list;

/* The last one counts, as in the runtime. */
static const char *value_of(char *const *words, const char *start)
{
    const char *value = NULL;

    for (; *words; words++)
        if (strncmp(*words, start, strlen(start)) == 0)
            value = *words + strlen(start);
    return value;
}

static enum channel_status ask(const struct channel *channel, enum sled_control_command command,
                               const char *text, struct reply *reply)
{
    const enum channel_status status = channel_ask(channel, command, text, reply);

    if (status != CHANNEL_READY)
        return status;
    channel_relay(channel, reply);
    return reply->result == SLED_CONTROL_DONE ? CHANNEL_READY : CHANNEL_FAILED;
}

static enum channel_status send_plan(const struct channel *channel, unsigned long ticket,
                                     const struct sled_value_plan *plan, struct reply *reply)
{
    const size_t size = plan ? plan->size : 0;
    enum channel_status status;
    size_t sent = 0;

    do {
        char piece[SLED_CONTROL_TEXT_SIZE];
        struct text text = text_in(piece, sizeof piece);

        text_format(&text, "%lu %zu ", ticket, size);
        if (plan)
            sent += sled_plan_encode((const unsigned char *)plan + sent, size - sent, &text);
        status = ask(channel, SLED_CONTROL_PLAN, piece, reply);
    } while (status == CHANNEL_READY && sent < size);
    return status;
}

static bool is_found_anywhere(const planning_list *plannings, size_t item)
{
    for (size_t i = 0; i < plannings->count; i++)
        if (item < plannings->items[i].verdict_count && plannings->items[i].verdicts[item].is_found)
            return true;
    return false;
}

/* A module need not have a value that another has. */
static bool judge(pid_t pid, const planning_list *plannings, const struct value_planning *planning)
{
    bool is_good = !planning->failure;

    if (planning->failure)
        cli_warn("%d: %s", pid, planning->failure);
    for (size_t i = 0; i < planning->verdict_count; i++) {
        const struct item_verdict *verdict = &planning->verdicts[i];

        if (verdict->has_matched && verdict->message)
            cli_warn("%d: %s", pid, verdict->message);
        is_good &= !verdict->has_matched || is_found_anywhere(plannings, i);
    }
    return is_good;
}

enum channel_status plans_send(const struct channel *channel, char *const *words)
{
    const struct value_wishes wishes = {value_of(words, "values="), value_of(words, "follow=")};

    if (!wishes.values && !wishes.follow)
        return CHANNEL_READY;

    char *text = xalloc_format("%s\n%s", wishes.values ? wishes.values : "",
                               wishes.follow ? wishes.follow : "");
    planning_list plannings = {0};
    struct reply reply;
    enum channel_status status = ask(channel, SLED_CONTROL_WISH, text, &reply);
    bool is_good = true;

    while (status == CHANNEL_READY && *reply.path) {
        char *identity;
        const unsigned long ticket = strtoul(reply.report, &identity, 10);
        const struct value_planning planning =
            planner_plan(channel->pid, identity, reply.path, &wishes);

        *ARRAY_PUSH(&plannings) = planning;
        status = send_plan(channel, ticket, planning.plan, &reply);
    }
    for (size_t i = 0; status == CHANNEL_READY && i < plannings.count; i++)
        is_good &= judge(channel->pid, &plannings, &plannings.items[i]);
    for (size_t i = 0; i < plannings.count; i++)
        value_planning_free(&plannings.items[i]);
    free(plannings.items);
    free(text);
    return is_good ? status : CHANNEL_FAILED;
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

void plans_answer_runtime(int count, char *const *arguments)
{
    enum {
        PID,
        MODULE,
        PATH,
        VALUES,
        FOLLOW,
        COUNT
    };

    if (count != COUNT)
        cli_usage_error(SLED_PLANNER_ARGUMENT " is for the runtime; see 'sledmap --values'");

    const struct value_wishes wishes = {unless_empty(arguments[VALUES]),
                                        unless_empty(arguments[FOLLOW])};
    struct value_planning planning =
        planner_plan((pid_t)cli_number("PID", arguments[PID], 1, INT_MAX), arguments[MODULE],
                     arguments[PATH], &wishes);
    char lines[SLED_MOST_PLANNER_MESSAGES];
    struct text messages = text_in(lines, sizeof lines);

    if (planning.failure)
        text_format(&messages, "%s\n", planning.failure);
    for (size_t i = 0; i < planning.verdict_count; i++)
        if (planning.verdicts[i].has_matched && planning.verdicts[i].message)
            text_format(&messages, "%s\n", planning.verdicts[i].message);

    const struct sled_planner_answer answer = {planning.plan ? planning.plan->size : 0,
                                               (uint32_t)messages.length};

    fwrite(&answer, sizeof answer, 1, stdout);
    if (planning.plan)
        fwrite(planning.plan, answer.plan_size, 1, stdout);
    fputs(lines, stdout);
    value_planning_free(&planning);
}
