/* Visits the process, and then reports on the files that it left. */
#include "sledtrace/record_running.h"

#include "read/trace_file.h"
#include "sledtrace/record_report.h"
#include "sledtrace/staging.h"
#include "util/cli.h"
#include "util/clock.h"
#include "util/runtime_options.h"
#include "util/table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The program's name and .sled. */
static char *default_output(pid_t pid)
{
    static const char deleted[] = " (deleted)";
    char *link = xalloc_format("/proc/%d/exe", process_living_thread(pid));
    char program[PATH_MAX] = "";

    if (readlink(link, program, sizeof program - 1) <= 0)
        snprintf(program, sizeof program, "%d", pid);
    if (strlen(program) > strlen(deleted) &&
        strcmp(strchr(program, '\0') - strlen(deleted), deleted) == 0)
        program[strlen(program) - strlen(deleted)] = '\0';

    char *name = runtime_options_literal(basename(program));
    char *output = xalloc_format("%s.sled", name);

    free(name);
    free(link);
    return output;
}

static struct staging choose_place(pid_t pid, const char *output)
{
    char *given = output ? xalloc_string(output) : default_output(pid);
    char *absolute = runtime_options_absolute(given);
    const struct staging staging = staging_for(pid, absolute);

    free(absolute);
    free(given);
    return staging;
}

/* Files in the working folder go by their bare names. */
static void shorten_paths(const struct visit_files *files)
{
    char *here = getcwd(NULL, 0);
    const size_t length = here ? strlen(here) : 0;

    for (size_t i = 0; here && i < files->all.count; i++) {
        char *path = files->all.items[i].shown;

        if (strncmp(path, here, length) == 0 && path[length] == '/')
            memmove(path, path + length + 1, strlen(path + length));
    }
    free(here);
}

static void announce_start(const struct visit *visit)
{
    char time[TABLE_CELL_SIZE];
    char *others =
        visit->started > 1 ? xalloc_format(" (%zu processes)", visit->started) : xalloc_string("");

    if (visit->duration_ns)
        cli_warn("tracing %d%s for %s; Ctrl-C stops sooner", visit->pid, others,
                 table_format_time(time, visit->duration_ns));
    else
        cli_warn("tracing %d%s until Ctrl-C", visit->pid, others);
    free(others);
}

static void await_end(struct visit *visit)
{
    const uint64_t deadline = visit_deadline(visit);
    enum visit_news news;
    char time[TABLE_CELL_SIZE];

    while ((news = visit_wait(visit, deadline, NULL)) == VISIT_WOKEN)
        continue;
    if (news == VISIT_OVER && !visit_is_due(visit))
        cli_warn("after %s, %s", table_format_time(time, monotonic_ns() - visit->start_ns),
                 visit_why_over(visit));
}

/* They are read through the descriptors, since their paths may now lead anywhere. */
static void open_traces(struct traces *traces, const struct visit_files *files,
                        const word_list *links)
{
    size_t file = 0;

    traces_open(traces, links->items, links->count);
    for (size_t i = 0; i < traces->count; i++) {
        struct trace *trace = &traces->all[i];
        const long descriptor = strtol(basename(trace->path), NULL, 10);

        while (files->all.items[file].descriptor != descriptor)
            file++;
        trace_wake(trace);
        trace->path = files->all.items[file].shown;
    }
}

static void report_traces(const struct visit_files *files)
{
    word_list links = {0};
    struct traces traces;

    for (size_t i = 0; i < files->all.count; i++)
        if (!files->all.items[i].is_snapshot)
            *ARRAY_PUSH(&links) = visit_file_link(&files->all.items[i]);
    if (links.count) {
        open_traces(&traces, files, &links);
        record_report(&traces);
        traces_close(&traces);
    }
    while (links.count)
        free(links.items[--links.count]);
    free(links.items);
}

static bool awaits_snapshots(const struct visit *visit)
{
    for (size_t i = 0; i < visit->words.count; i++)
        if (strncmp(visit->words.items[i], "slow=", strlen("slow=")) == 0 ||
            strncmp(visit->words.items[i], "stuck=", strlen("stuck=")) == 0)
            return true;
    return false;
}

static int by_name_and_number(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* They were found in the folder's order, which is none. */
static void report_snapshots(const struct visit *visit)
{
    word_list paths = {0};

    for (size_t i = 0; i < visit->files.all.count; i++)
        if (visit->files.all.items[i].is_snapshot)
            *ARRAY_PUSH(&paths) = visit->files.all.items[i].shown;

    const size_t count = paths.count;

    if (count)
        qsort(paths.items, count, sizeof *paths.items, by_name_and_number);
    for (size_t i = 0; i < count && i < RECORD_LISTED_TRACES; i++)
        cli_warn("saved the snapshot %s", paths.items[i]);
    free(paths.items);
    if (count > RECORD_LISTED_TRACES)
        cli_warn("and %zu more snapshots beside those", count - RECORD_LISTED_TRACES);
    if (count)
        cli_warn(
            "the report leaves snapshots out; read them with 'sledtrace slowest GLOB FILE...'");
    else if (awaits_snapshots(visit))
        cli_warn("no snapshot was saved");
}

int record_running(struct visit *visit, const char *output)
{
    const struct staging staging = choose_place(visit->pid, output);

    visit->output = staging.output;
    visit->home = staging.home;
    visit_begin(visit);
    announce_start(visit);
    await_end(visit);
    visit_end(visit);
    shorten_paths(&visit->files);
    report_traces(&visit->files);
    report_snapshots(visit);
    if (!visit->files.all.count && !visit->has_failed)
        cli_warn("no trace was written: the calls went to the process's ITT collector");
    free(staging.output);
    free(staging.home);
    return visit->has_failed ? CLI_FAILURE : CLI_SUCCESS;
}
