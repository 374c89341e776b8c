/* Draws and wipes the line with carriage returns and spaces alone, which suit any terminal. */
#include "util/progress.h"

#include "util/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_DELAY_MS = 500,
    INTERVAL_MS = 100,
    MOST_NAMES = 8,
};

static struct {
    bool is_on;
    bool shares_screen; /* standard output may reach the terminal, if only through a pipe */
    bool holds_output;
    bool buffer_is_unused; /* an earlier run of progress made it, and nothing was written */
    int width;             /* of what is drawn */
    struct step {
        const char *name;
        unsigned passes;
    } steps[MOST_NAMES], *step; /* the latest, or NULL before the first */
    uint64_t done, total, due_ms;
} progress;

static bool output_may_show(void)
{
    struct stat status;

    return isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &status) == 0 &&
                                     (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

void progress_start(const char *name, uint64_t total)
{
    const char *no_color = getenv("NO_COLOR");

    progress.done = 0;
    progress.total = total;
    progress.is_on = total && isatty(STDERR_FILENO) && !(no_color && *no_color);
    if (!progress.is_on)
        return;
    progress.shares_screen = output_may_show();
    if (!progress.step)
        progress.due_ms = monotonic_ns() / 1000000 + FIRST_DELAY_MS;
    progress.step = progress.steps;
    while (progress.step < &progress.steps[MOST_NAMES - 1] && progress.step->name &&
           strcmp(progress.step->name, name) != 0)
        progress.step++;
    progress.step->name = name;
    progress.step->passes++;
}

void progress_forget(void)
{
    memset(progress.steps, 0, sizeof progress.steps);
    progress.step = NULL;
}

/* Returns the width, which never shrinks within a step. */
static int draw(void)
{
    const unsigned percent = (unsigned)(MIN(progress.done, progress.total) * 100 / progress.total);

    if (progress.step->passes == 1)
        return fprintf(stderr, "\r%s: %3u%%", progress.step->name, percent) - 1;
    return fprintf(stderr, "\r%s, pass %u: %3u%%", progress.step->name, progress.step->passes,
                   percent) -
           1;
}

/* A first line of output must wait in the buffer until the progress line is gone. Returns false
   if output has begun, which is when stdio makes its buffer. */
static bool hold_output(void)
{
    static char buffer[1 << 16];

    if (!progress.shares_screen || progress.holds_output)
        return true;
    if (__fbufsize(stdout) && (!progress.buffer_is_unused || __fpending(stdout)))
        return false;
    progress.holds_output = true;
    return setvbuf(stdout, buffer, _IOFBF, sizeof buffer) == 0;
}

void progress_add(uint64_t done)
{
    if (!progress.is_on)
        return;

    const uint64_t now = monotonic_ns() / 1000000;

    progress.done += done;
    if (now < progress.due_ms || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    progress.due_ms = now + INTERVAL_MS;
    progress.is_on = hold_output();
    if (!progress.is_on)
        return;
    progress.width = draw();
    fflush(stderr);
}

void progress_clear(void)
{
    if (progress.width <= 0)
        return;
    fprintf(stderr, "\r%*s\r", progress.width, "");
    fflush(stderr);
    progress.width = 0;
}

void progress_yield_to_output(void)
{
    if (progress.holds_output && __fpending(stdout))
        progress_finish();
}

void progress_finish(void)
{
    progress_clear();
    progress.is_on = false;
    if (!progress.holds_output)
        return;
    progress.holds_output = false;
    progress.buffer_is_unused = !__fpending(stdout);
    if (isatty(STDOUT_FILENO)) {
        fflush(stdout);
        setvbuf(stdout, NULL, _IOLBF, 0);
    }
}
