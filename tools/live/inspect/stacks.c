/* The steps of `sledctl PID stacks`. */
#include "live/inspect/inspect.h"

#include <errno.h>
#include <grp.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "live/inspect/ages.h"
#include "live/inspect/capture.h"
#include "live/inspect/guess.h"
#include "live/inspect/show.h"
#include "live/inspect/waits.h"
#include "live/process.h"
#include "live/refusal.h"
#include "util/cli.h"

static void insist_on_life(pid_t pid)
{
    if (!process_is_alive(pid))
        cli_fail("%d: no such process", pid);
}

static void open_scene(struct scene *scene)
{
    const long leader = process_number(scene->pid, "Tgid");
    const int error = memory_map_open(&scene->memory, scene->pid, false);

    if (leader > 0 && leader != scene->pid)
        cli_fail("%d: that is a thread; give its process, %ld", scene->pid, leader);
    insist_on_life(scene->pid);
    if (error == ESRCH || (!error && !scene->memory.mappings.count))
        cli_fail("%d: it is a thread of the kernel's, or is ending, and has no stacks", scene->pid);
    if (error)
        cli_fail("%d: %s", scene->pid, refusal_explain(scene->pid, error));
    scene->name = capture_name(scene->pid);
    loaded_find(&scene->loaded, &scene->memory);
    if (!scene->loaded.modules.count)
        cli_fail("%d: it is not a 64-bit program; use gdb", scene->pid);
    loaded_open_files(&scene->loaded, NULL);
    if (!unwind_prepare(&scene->loaded))
        cli_fail("%d: cannot unwind its stacks: %s", scene->pid, dwfl_errmsg(-1));
}

/* A module names its debug files, and those name others. Root must open no more by those names than
   the process's user could. The ids are the last on their lines. */
static void open_files_as_owner(pid_t thread)
{
    const long user = process_number(thread, "Uid"), group = process_number(thread, "Gid");

    if (geteuid() != 0 || user == 0)
        return;
    setgroups(0, NULL);
    setfsgid(group < 0 ? (gid_t)-2 : (gid_t)group);
    setfsuid(user < 0 ? (uid_t)-2 : (uid_t)user);
}

static void open_files_as_self(void)
{
    setfsuid(geteuid());
    setfsgid(getegid());
}

/* Reads the files that the stacks need. Looking at the process may take root's own rights, so it is
   kept apart. */
static void read_names(const struct scene *scene, struct names *names, bool with_lines)
{
    open_files_as_owner(scene->memory.thread);
    for (size_t i = 0; i < scene->threads.count; i++) {
        const struct machine_stack *stack = &scene->threads.items[i].stack;

        for (size_t k = 0; k < stack->frames.count; k++) {
            if (with_lines)
                names_places(names, frame_address(&stack->frames.items[k]));
            else
                names_function(names, frame_address(&stack->frames.items[k]));
        }
    }
    open_files_as_self();
}

static void guess_missing_frames(struct scene *scene, struct names *names)
{
    bool is_needed = false;

    for (size_t i = 0; i < scene->threads.count; i++)
        is_needed |= scene->threads.items[i].glimpse.gap == GAP_MINDS_STOP;
    /* The search may ask about any module. */
    open_files_as_owner(scene->memory.thread);
    for (size_t i = 0; is_needed && i < scene->loaded.modules.count; i++)
        names_function(names, scene->loaded.modules.items[i].low);
    open_files_as_self();
    for (size_t i = 0; i < scene->threads.count; i++)
        if (scene->threads.items[i].glimpse.gap == GAP_MINDS_STOP)
            guess_frames(scene, names, &scene->threads.items[i]);
}

static bool have_equal_stacks(const struct seen_thread *one, const struct seen_thread *other)
{
    if (one->stack.frames.count != other->stack.frames.count ||
        one->glimpse.gap != other->glimpse.gap)
        return false;
    for (size_t i = 0; i < one->stack.frames.count; i++)
        if (one->stack.frames.items[i].pc != other->stack.frames.items[i].pc)
            return false;
    return true;
}

static void group_threads(struct scene *scene)
{
    struct seen_thread *threads = scene->threads.items;

    for (size_t i = 0; i < scene->threads.count; i++) {
        if (threads[i].group)
            continue;
        scene->groups++;
        for (size_t k = i; k < scene->threads.count; k++)
            if (!threads[k].group && have_equal_stacks(&threads[i], &threads[k]))
                threads[k].group = scene->groups;
    }
}

static void insist_on_some_stack(const struct scene *scene)
{
    char byte;

    if (!scene->threads.count ||
        !memory_map_read(&scene->memory, scene->loaded.modules.items[0].low, &byte, sizeof byte))
        cli_fail("%d: it has just ended, or run another program", scene->pid);
    for (size_t i = 0; i < scene->threads.count; i++) {
        const struct seen_thread *thread = &scene->threads.items[i];

        if (thread->stack.frames.count || !thread->glimpse.error ||
            thread->glimpse.error == ETIMEDOUT)
            return;
    }
    cli_fail("%d: %s", scene->pid,
             refusal_explain(scene->threads.items[0].id, scene->threads.items[0].glimpse.error));
}

static void close_scene(struct scene *scene)
{
    for (size_t i = 0; i < scene->threads.count; i++) {
        free(scene->threads.items[i].name);
        free(scene->threads.items[i].stack.frames.items);
        free(scene->threads.items[i].calls);
        free(scene->threads.items[i].ages);
    }
    free(scene->threads.items);
    free(scene->name);
    loaded_free(&scene->loaded);
    memory_map_close(&scene->memory);
}

void inspect_stacks(pid_t pid, bool as_json)
{
    struct scene scene = {.pid = pid};

    open_scene(&scene);
    capture_list_threads(&scene);
    ages_prepare(&scene);
    capture_threads(&scene);
    insist_on_some_stack(&scene);

    struct names *names = names_open(&scene.loaded);

    read_names(&scene, names, false);
    guess_missing_frames(&scene, names);
    ages_settle(&scene, names);
    waits_find(&scene, names);
    read_names(&scene, names, true);
    group_threads(&scene);
    (as_json ? show_json : show_text)(&scene, names);
    names_close(names);
    close_scene(&scene);
}
