/* `sledctl list`: reads each process's memory, which it does not notice. */
#include "live/inspect/inspect.h"

#include <errno.h>
#include <glob.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/inspect/capture.h"
#include "live/inspect/recording.h"
#include "live/process.h"
#include "util/cli.h"
#include "util/json.h"
#include "util/table.h"

enum {
    LONGEST_COMMAND = 4096,
};

struct listed {
    pid_t pid;
    long parent;
    char *user;
    char *mode; /* "off", or "unknown" for a runtime of another release */
    char *name;
    char *command;
};

struct listing {
    ARRAY(struct listed) processes;
    size_t closed; /* how many could not be looked into */
};

static char *command_of(pid_t thread)
{
    FILE *file = process_open_entry(thread, "cmdline");
    char bytes[LONGEST_COMMAND];
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;

    if (file)
        fclose(file);
    while (size && !bytes[size - 1])
        size--;
    for (size_t i = 0; i < size; i++)
        if (!bytes[i])
            bytes[i] = ' ';
    return xalloc_format("%.*s", (int)size, bytes);
}

static char *user_of(pid_t pid)
{
    const long id = process_number(pid, "Uid");
    const struct passwd *user = getpwuid((uid_t)id);

    return user ? xalloc_string(user->pw_name) : xalloc_format("%ld", id);
}

static void look_at(struct listing *listing, pid_t pid)
{
    struct memory_map memory;
    struct loaded loaded;
    struct recording recording;
    const int error = memory_map_open(&memory, pid, false);

    /* The kernel's threads, and processes that have ended, have no memory to look into. */
    listing->closed += error && error != ESRCH && process_number(memory.thread, "VmSize") >= 0;
    loaded_find(&loaded, &memory);
    if (loaded_has_sleds(&loaded)) {
        const bool tells = recording_find(&recording, &loaded);

        *ARRAY_PUSH(&listing->processes) =
            (struct listed){pid,
                            process_number(pid, "PPid"),
                            user_of(pid),
                            xalloc_string(recording.mode ? recording.mode
                                          : tells        ? "off"
                                                         : "unknown"),
                            capture_name(pid),
                            command_of(memory.thread)};
    }
    loaded_free(&loaded);
    memory_map_close(&memory);
}

static void print_text(const struct listing *listing)
{
    static const struct table_column columns[] = {{NULL, "pid", TABLE_NUMBER},
                                                  {NULL, "parent", TABLE_NUMBER},
                                                  {NULL, "user", TABLE_STRING},
                                                  {NULL, "mode", TABLE_STRING},
                                                  {NULL, "command", TABLE_STRING}};
    struct table *table = table_start(stdout, TABLE_TEXT, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < listing->processes.count; i++) {
        const struct listed *process = &listing->processes.items[i];

        table_row(table, (const union table_cell[]){{.number = (uint64_t)process->pid},
                                                    {.number = (uint64_t)process->parent},
                                                    {process->user},
                                                    {process->mode},
                                                    {process->command}});
    }
    table_finish(table);
    cli_finish_output(stdout);
    if (listing->closed)
        cli_warn("%zu process%s could not be looked into; that takes the right to ptrace, which "
                 "root has if it has CAP_SYS_PTRACE",
                 listing->closed, listing->closed == 1 ? "" : "es");
}

static void print_json(const struct listing *listing)
{
    struct json json = {.output = stdout, .is_spaced = true};

    json_open_object(&json, NULL);
    json_number(&json, "unreadable", listing->closed);
    json_open_array(&json, "processes");
    for (size_t i = 0; i < listing->processes.count; i++) {
        const struct listed *process = &listing->processes.items[i];

        json_break(&json, "\n  ");
        json_open_object(&json, NULL);
        json_signed(&json, "pid", process->pid);
        json_signed(&json, "parent", process->parent);
        json_string(&json, "user", process->user);
        json_string(&json, "mode", process->mode);
        json_string(&json, "name", process->name);
        json_string(&json, "command", process->command);
        json_close_object(&json);
    }
    json_close_array(&json);
    json_close_object(&json);
    putchar('\n');
}

void inspect_list(bool as_json)
{
    glob_t all;
    struct listing listing = {0};

    if (glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &all) != 0)
        cli_fail("cannot list the processes; mount /proc");
    for (size_t i = 0; i < all.gl_pathc; i++)
        look_at(&listing, (pid_t)strtol(all.gl_pathv[i] + strlen("/proc/"), NULL, 10));
    (as_json ? print_json : print_text)(&listing);
    for (size_t i = 0; i < listing.processes.count; i++) {
        free(listing.processes.items[i].user);
        free(listing.processes.items[i].mode);
        free(listing.processes.items[i].name);
        free(listing.processes.items[i].command);
    }
    free(listing.processes.items);
    globfree(&all);
}
