/* Carries out sledctl's commands, and gathers what the runtime says meanwhile. */
#include "control/commands.h"

#include "lifecycle/annotation_target.h"
#include "control/socket.h"
#include "lifecycle/lifecycle.h"
#include "os/message.h"
#include "os/lock.h"
#include "os/barrier.h"
#include "patch/patch.h"
#include "callout/itt_backend.h"
#include "session/job.h"
#include "recorder/backend.h"
#include "recorder/snapshot/on_request.h"
#include "recorder/file/writer.h"
#include "sled/sled.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

enum {
    REPORT_SIZE = 8 << 10,
    MESSAGES_SIZE = SLED_CONTROL_TEXT_SIZE - REPORT_SIZE - PATH_MAX,
    LONGEST_OPTIONS_SHOWN = 4 << 10,
};

/* The process at one moment. */
struct state {
    const char *mode; /* NULL unless tracing */
    bool given_up;
    bool paused;
    char options[SLED_CONTROL_TEXT_SIZE];
    char path[PATH_MAX];
    unsigned snapshots;
    size_t functions;
    size_t patched;
    size_t dropped;
};

struct outcome {
    const char *path;
    struct text report;
};

typedef enum sled_control_result command(const char *text, struct outcome *outcome);

static struct state state;

static const char *mode_name(void)
{
    if (session.backend != &recorder_backend)
        return session.backend == &itt_backend ? "itt" : "the program's own handler";
    return session.options.mode == MODE_FLIGHT    ? "flight"
           : session.options.mode == MODE_PROFILE ? "profile"
                                                  : "trace";
}

static void count_functions(const struct module *module)
{
    state.functions += module->function_count;
    for (uint32_t id = module->first_id; id < module_end_id(module); id++) {
        state.patched += (*function_state(id) & FUNCTION_ENTRY_PATCHED) != 0;
        state.dropped += (*function_role(id) & ROLE_DROPPED) != 0;
    }
}

static void look_job(struct thread *thread, void *unused)
{
    struct text options = text_in(state.options, sizeof state.options);

    (void)thread, (void)unused;
    lock(LOCK_CONTROL);
    state.mode = session.backend ? mode_name() : NULL;
    state.given_up = session_has_failed();
    state.paused = session_is_paused();
    if (session.backend && session.options.text)
        text_format(&options, "%s", session.options.text);
    if (session.backend == &recorder_backend)
        state.snapshots = writer_describe(state.path);
    for (const struct module *module = modules; module; module = module->next)
        if (module->loaded)
            count_functions(module);
    unlock(LOCK_CONTROL);
}

static bool look(void)
{
    memset(&state, 0, sizeof state);
    if (thread_run(look_job, NULL))
        return true;
    message("out of memory");
    return false;
}

static void probe_job(struct thread *thread, void *obstacle)
{
    const struct module *refused = NULL;
    long error = 0;

    (void)thread;
    lock(LOCK_CONTROL);
    for (const struct module *module = modules; module && (error || !refused);
         module = module->next) {
        if (module->loaded && module->function_count) {
            error = patch_probe(module);
            refused = module;
        }
    }
    if (error)
        text_format(obstacle,
                    "the code cannot be made writable (%s); lift the policy that forbids it, such "
                    "as MemoryDenyWriteExecute or SELinux's execmod",
                    system_error(error));
    else if (!barrier_is_possible())
        text_format(obstacle, BARRIER_FORBIDDEN);
    unlock(LOCK_CONTROL);
}

/* Why no module at all can be patched, or NULL. */
static const char *find_obstacle(void)
{
    static char line[256];
    struct text obstacle = text_in(line, sizeof line);

    thread_run(probe_job, &obstacle);
    return obstacle.length ? line : NULL;
}

static void say(const char *line)
{
    message("%s", line);
}

static void unmatched_job(struct thread *thread, void *unused)
{
    (void)thread, (void)unused;
    lock(LOCK_CONTROL);
    if (session.backend)
        selection_report_unmatched_so_far(&session.selection, say);
    unlock(LOCK_CONTROL);
}

static enum sled_control_result hello(const char *unused, struct outcome *outcome)
{
    (void)unused;
    text_format(&outcome->report, "%s", control_socket_name());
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

static enum sled_control_result status(const char *unused, struct outcome *outcome)
{
    struct text *report = &outcome->report;

    (void)unused;
    if (!look())
        return SLED_CONTROL_FAILED;

    const char *obstacle = find_obstacle();

    text_format(report, "mode       %s%s\n", state.mode ? state.mode : "off",
                state.given_up               ? " (tracing failed, or reached a limit)"
                : state.mode && state.paused ? " (paused by the program)"
                                             : "");
    report_options(report);
    text_format(report, "functions  %zu of %zu patched", state.patched, state.functions);
    if (state.mode && state.dropped)
        text_format(report, ", %zu dropped by the budget", state.dropped);
    text_format(report, "\n");
    if (obstacle || !state.functions)
        text_format(report, "patching   impossible: %s\n",
                    obstacle ? obstacle
                             : "nothing loaded has sleds; compile with -fplugin=sled.so");
    if (state.mode && strcmp(state.mode, "flight") == 0)
        text_format(report, "snapshots  %u\n", state.snapshots);
    thread_run(unmatched_job, NULL);
    outcome->path = state.path;
    return SLED_CONTROL_DONE;
}

static enum sled_control_result start(const char *options, struct outcome *outcome)
{
    if (!look())
        return SLED_CONTROL_FAILED;
    if (state.mode) {
        message("tracing has already started; stop it first");
        outcome->path = state.path;
        return strcmp(options, state.options) == 0 ? SLED_CONTROL_ALREADY : SLED_CONTROL_FAILED;
    }

    const char *obstacle = find_obstacle();

    if (obstacle) {
        message("patching is impossible: %s", obstacle);
        return SLED_CONTROL_FAILED;
    }

    const int error = lifecycle_start(options);

    annotation_target_update();
    if (error || !look())
        return SLED_CONTROL_FAILED;
    thread_run(unmatched_job, NULL);
    if (state.mode && !state.patched)
        message("no function is patched; check only= and skip= against sledmap's list, since an "
                "inlined function has no sleds");
    outcome->path = state.path;
    return SLED_CONTROL_DONE;
}

static enum sled_control_result stop(const char *unused, struct outcome *outcome)
{
    (void)unused;
    if (!look())
        return SLED_CONTROL_FAILED;
    if (!state.mode)
        message("there was no tracing to stop%s",
                state.given_up ? ": it had failed, or reached a limit" : "");
    outcome->path = state.path;
    return sled_stop() == 0 ? SLED_CONTROL_DONE : SLED_CONTROL_FAILED;
}

static enum sled_control_result snapshot(const char *path, struct outcome *outcome)
{
    const int error = on_request_save(*path ? path : NULL, state.path);

    if (error == ENOTSUP)
        message("there is no flight recording; start one with 'start mode=flight'");
    if (error)
        return SLED_CONTROL_FAILED;
    outcome->path = state.path;
    return SLED_CONTROL_DONE;
}

static size_t add_string(char *text, size_t size, const char *string)
{
    memcpy(text + size, string, strlen(string) + 1);
    return size + strlen(string) + 1;
}

size_t control_command_run(const struct sled_control_packet *request,
                           struct sled_control_packet *reply)
{
    static command *const commands[SLED_CONTROL_COMMANDS] = {
        [SLED_CONTROL_HELLO] = hello,       [SLED_CONTROL_STATUS] = status,
        [SLED_CONTROL_START] = start,       [SLED_CONTROL_STOP] = stop,
        [SLED_CONTROL_SNAPSHOT] = snapshot,
    };
    static char report[REPORT_SIZE], said[MESSAGES_SIZE];
    struct text messages = text_in(said, sizeof said);
    struct outcome outcome = {"", text_in(report, sizeof report)};

    message_divert(&messages);
    reply->header.result = commands[request->header.command](request->text, &outcome);
    message_divert(NULL);

    size_t size = add_string(reply->text, 0, outcome.path);

    size = add_string(reply->text, size, report);
    return add_string(reply->text, size, said);
}
