/* Finds sledctl, and asks it about one module at a time. */
#include "plans/planner.h"

#include "common/abi/plan_transfer.h"
#include "os/environment.h"
#include "os/mappings.h"
#include "os/process_status.h"
#include "os/spawn.h"
#include "os/system.h"
#include "os/valgrind.h"
#include "plans/kept.h"
#include "session/patch_plan.h"
#include "session/state.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#define USUAL_FOLDERS "/usr/local/bin:/usr/bin"

enum {
    PATIENCE_SECONDS = 60,
    MOST_BYTES =
        sizeof(struct sled_planner_answer) + SLED_VALUE_PLAN_MAX_SIZE + SLED_MOST_PLANNER_MESSAGES,
};

/* The program may change PATH before it opens a library. */
static char folders[4 * PATH_MAX];
/* Those that it inherited, which have let it be run. */
static uint64_t first_filters;

void planner_init(void)
{
    first_filters = process_count_filters();
}

void planner_prepare(void)
{
    const char *path = environment_get("PATH");
    struct text text = text_in(folders, sizeof folders);

    text_format(&text, "%s:" USUAL_FOLDERS, path && strlen(path) < sizeof folders / 2 ? path : "");
}

static bool is_program(const char *path, struct stat *status)
{
    return sys_stat(path, status, 0) == 0 && S_ISREG(status->st_mode) && status->st_mode & S_IXUSR;
}

/* Others may be able to write above the runtime's folder, as in /tmp. */
static void look_beside_runtime(const struct mapping *runtime, void *found)
{
    struct text *path = found;
    struct stat library = {0}, tool = {0};

    text_format(path, "%.*s../bin/sledctl", (int)(path_name(runtime->path) - runtime->path),
                runtime->path);
    if (sys_stat(runtime->path, &library, 0) != 0 || !is_program(path->bytes, &tool) ||
        (tool.st_uid != 0 && tool.st_uid != library.st_uid))
        *path = text_in(path->bytes, path->size);
}

static bool find_sledctl(struct text *path)
{
    struct stat tool = {0};

    mappings_visit((uintptr_t)find_sledctl, (uintptr_t)find_sledctl + 1, look_beside_runtime, path);
    for (const char *folder = folders; !path->length && *folder;) {
        const size_t length = strcspn(folder, ":");

        text_format(path, "%.*s/sledctl", (int)length, folder);
        if (*folder != '/' || !is_program(path->bytes, &tool))
            *path = text_in(path->bytes, path->size);
        folder += length + (folder[length] == ':');
    }
    return path->length;
}

static void pass_on_messages(const char *messages, size_t size)
{
    for (size_t at = 0, length; at < size; at += length + 1) {
        char line[1024];
        struct text text = text_in(line, sizeof line);

        for (length = 0; at + length < size && messages[at + length] != '\n';)
            length++;
        text_add(&text, messages + at, length);
        patch_plan_warn(line);
    }
}

static const struct sled_value_plan *take_answer(const struct module *module, const char *sledctl,
                                                 const struct tool_output *output)
{
    const struct sled_planner_answer *answer = (const struct sled_planner_answer *)output->bytes;
    const bool is_whole =
        output->size == sizeof *answer + (uint64_t)answer->plan_size + answer->messages_size;
    const struct sled_value_plan *plan =
        is_whole ? plan_keep(module, answer + 1, answer->plan_size) : NULL;

    if (is_whole)
        pass_on_messages((const char *)(answer + 1) + answer->plan_size, answer->messages_size);
    if (!is_whole || (answer->plan_size && !plan))
        plan_warn_of_lack(module,
                          "%s gave no answer that can be used; check that it runs, and that it "
                          "is of the runtime's version",
                          sledctl);
    return plan;
}

static const struct sled_value_plan *ask(const struct module *module, const char *sledctl)
{
    const struct options *options = session_options();
    char pid[16], identity[96];
    struct text pid_text = text_in(pid, sizeof pid);
    struct text identity_text = text_in(identity, sizeof identity);
    const char *const arguments[] = {sledctl,
                                     SLED_PLANNER_ARGUMENT,
                                     pid,
                                     identity,
                                     module->path,
                                     options->values ? options->values : "",
                                     options->follow ? options->follow : "",
                                     NULL};
    struct tool_output output;

    text_format(&pid_text, "%d", sys_getpid());
    plan_identify_module(module, &identity_text);
    /* Valgrind complains of a child that ends while it looks away, as it does in a job. */
    valgrind_look_away(false);

    const int error = spawn_and_read(arguments, MOST_BYTES, PATIENCE_SECONDS, &output);

    valgrind_look_away(true);

    const struct sled_value_plan *plan = error ? NULL : take_answer(module, sledctl, &output);

    if (error == -ETIMEDOUT)
        plan_warn_of_lack(module, "%s did not answer in %d s; name fewer functions", sledctl,
                          PATIENCE_SECONDS);
    else if (error)
        plan_warn_of_lack(module, "cannot run %s (%s); attach with 'sledtrace record -p' instead",
                          sledctl, system_error(error));
    spawn_release(&output);
    return plan;
}

const struct sled_value_plan *planner_find_plan(const struct module *module)
{
    char sledctl[PATH_MAX];
    struct text path = text_in(sledctl, sizeof sledctl);

    if (process_count_filters() != first_filters)
        plan_warn_of_lack(module, "the program has set a seccomp filter, which might kill it for "
                                  "running sledctl; attach with 'sledtrace record -p' instead");
    else if (!find_sledctl(&path))
        plan_warn_of_lack(module, "sledctl reads its debug information, and was not found; "
                                  "install it, or put its folder in PATH");
    else
        return ask(module, sledctl);
    return NULL;
}
