/* Carries out sledctl's commands, and gathers what the runtime says meanwhile. */
#include "control/commands.h"

#include "lifecycle/lifecycle.h"
#include "lifecycle/status.h"
#include "os/message.h"
#include "os/wait.h"
#include "plans/offers.h"
#include "session/job.h"
#include "session/session.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum {
    REPORT_SIZE = 8 << 10,
    MESSAGES_SIZE = SLED_CONTROL_TEXT_SIZE - REPORT_SIZE - PATH_MAX,
    LONGEST_OPTIONS_SHOWN = 4 << 10,
};

/* One command: what it is given, and what it answers. */
struct exchange {
    const char *text;
    const char *address;
    const char *path;
    struct text report;
};

typedef enum sled_control_result command(struct exchange *exchange);

/* Too large for a small stack. */
static struct status state;

/* Why no module at all can be patched, or NULL. */
static const char *find_obstacle(void)
{
    static char line[256];
    struct text obstacle = text_in(line, sizeof line);

    status_find_obstacle(&obstacle);
    return obstacle.length ? line : NULL;
}

static enum sled_control_result hello(struct exchange *exchange)
{
    text_format(&exchange->report, "%s", exchange->address);
    return SLED_CONTROL_DONE;
}

static void report_options(struct text *report)
{
    const bool cut = strlen(state.options) > LONGEST_OPTIONS_SHOWN;

    state.options[LONGEST_OPTIONS_SHOWN] = '\0';
    for (char *at = state.options; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
    if (*state.options)
        text_format(report, "options    %s%s\n", state.options, cut ? "..." : "");
}

static enum sled_control_result status(struct exchange *exchange)
{
    struct text *report = &exchange->report;

    if (!status_read(&state))
        return SLED_CONTROL_FAILED;

    const char *obstacle = find_obstacle();

    text_format(report, "mode       %s%s\n", state.tracing ? state.backend.name : "off",
                state.given_up                  ? " (tracing failed, or reached a limit)"
                : state.tracing && state.paused ? " (paused by the program)"
                                                : "");
    report_options(report);
    text_format(report, "functions  %zu of %zu patched", state.patched, state.functions);
    if (state.tracing && state.dropped)
        text_format(report, ", %zu dropped by the budget", state.dropped);
    text_format(report, "\n");
    if (*state.excess)
        text_format(report, "cost       %s\n", state.excess);
    if (obstacle || !state.functions)
        text_format(report, "patching   impossible: %s\n",
                    obstacle ? obstacle
                             : "nothing loaded has sleds; compile with -fplugin=sled.so");
    if (state.backend.takes_snapshots)
        text_format(report, "snapshots  %u\n", state.backend.snapshots);
    job_run_plain(session_report_unmatched_so_far);
    exchange->path = state.backend.path;
    return SLED_CONTROL_DONE;
}

static enum sled_control_result start(struct exchange *exchange)
{
    const char *options = exchange->text;

    if (!status_read(&state))
        return SLED_CONTROL_FAILED;
    if (state.tracing) {
        message("tracing has already started; stop it first");
        exchange->path = state.backend.path;
        return strcmp(options, state.options) == 0 ? SLED_CONTROL_ALREADY : SLED_CONTROL_FAILED;
    }

    const char *obstacle = find_obstacle();

    if (obstacle) {
        message("patching is impossible: %s", obstacle);
        return SLED_CONTROL_FAILED;
    }

    offers_apply(true);

    const int error = lifecycle_start(options);

    offers_apply(false);
    if (error || !status_read(&state))
        return SLED_CONTROL_FAILED;
    job_run_plain(session_report_unmatched_so_far);
    if (state.tracing && !state.patched)
        message("no function is patched; check only= and skip= against sledmap's list, since an "
                "inlined function has no sleds");
    exchange->path = state.backend.path;
    return SLED_CONTROL_DONE;
}

static enum sled_control_result stop(struct exchange *exchange)
{
    if (!status_read(&state))
        return SLED_CONTROL_FAILED;
    if (!state.tracing)
        message(SLED_CONTROL_NOTHING_TO_STOP "%s",
                state.given_up ? ": it had failed, or reached a limit" : "");
    exchange->path = state.backend.path;
    return lifecycle_stop() == 0 ? SLED_CONTROL_DONE : SLED_CONTROL_FAILED;
}

static enum sled_control_result snapshot(struct exchange *exchange)
{
    const char *path = exchange->text;
    const int error = lifecycle_snapshot(*path ? path : NULL, state.backend.path);

    if (error == ENOTSUP)
        message(SLED_CONTROL_NO_FLIGHT);
    if (error)
        return SLED_CONTROL_FAILED;
    exchange->path = state.backend.path;
    return SLED_CONTROL_DONE;
}

static enum sled_control_result
take_offer(struct exchange *exchange, bool (*take)(const char *text, struct wanted_plan *wanted))
{
    struct wanted_plan wanted = {"", &exchange->report};
    const bool is_taken = take(exchange->text, &wanted);

    exchange->path = wanted.path;
    return is_taken ? SLED_CONTROL_DONE : SLED_CONTROL_FAILED;
}

static enum sled_control_result wish(struct exchange *exchange)
{
    return take_offer(exchange, offers_begin);
}

static enum sled_control_result plan(struct exchange *exchange)
{
    return take_offer(exchange, offers_add);
}

static size_t add_string(char *text, size_t size, const char *string)
{
    memcpy(text + size, string, strlen(string) + 1);
    return size + strlen(string) + 1;
}

/* The server and sledctl's couriers take turns, since they share these buffers. The word holds the
   process's id, so a forked child can tell that the thread which held it is not here. */
static uint32_t turn;

static void take_turn(void)
{
    const uint32_t pid = (uint32_t)sys_getpid();

    while (__atomic_exchange_n(&turn, pid, __ATOMIC_ACQUIRE) == pid)
        wait_while(&turn, pid, UINT64_MAX);
}

static void end_turn(void)
{
    __atomic_store_n(&turn, 0, __ATOMIC_RELEASE);
    wait_wake_all(&turn);
}

static size_t run(const struct sled_control_packet *request, const char *address,
                  struct sled_control_packet *reply)
{
    static command *const commands[SLED_CONTROL_COMMANDS] = {
        [SLED_CONTROL_HELLO] = hello,       [SLED_CONTROL_STATUS] = status,
        [SLED_CONTROL_START] = start,       [SLED_CONTROL_STOP] = stop,
        [SLED_CONTROL_SNAPSHOT] = snapshot, [SLED_CONTROL_WISH] = wish,
        [SLED_CONTROL_PLAN] = plan,
    };
    static char report[REPORT_SIZE], said[MESSAGES_SIZE];
    struct text messages = text_in(said, sizeof said);
    struct exchange exchange = {request->text, address, "", text_in(report, sizeof report)};

    message_divert(&messages);
    reply->header.result = commands[request->header.command](&exchange);
    message_divert(NULL);

    size_t size = add_string(reply->text, 0, exchange.path);

    size = add_string(reply->text, size, report);
    return add_string(reply->text, size, said);
}

size_t control_command_run(const struct sled_control_packet *request, const char *address,
                           struct sled_control_packet *reply)
{
    take_turn();

    const size_t size = run(request, address, reply);

    end_turn();
    return size;
}
