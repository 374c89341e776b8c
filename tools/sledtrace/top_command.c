/* `sledtrace top`: profiles a running process, and reads the profile as it grows. The process is
   attached to only at the start and the end. */
#include "common/options/modes.h"
#include "common/text/quantity.h"
#include "sledtrace/command.h"
#include "sledtrace/staging.h"
#include "sledtrace/top_screen.h"
#include "sledtrace/visit.h"
#include "util/clock.h"
#include "util/runtime_options.h"
#include "util/shorten.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define SECOND UINT64_C(1000000000)
#define PLAIN_ROWS 20

enum {
    OPTION_INTERVAL = OPTION_OWN,
    OPTION_SORT,
    OPTION_TOP,
};

static const struct option options[] = {
    {"count", required_argument, NULL, 'n'},
    {"interval", required_argument, NULL, OPTION_INTERVAL},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"top", required_argument, NULL, OPTION_TOP},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct top {
    uint64_t tables; /* 0 for no limit */
    uint64_t interval_ns;
    size_t rows;
    struct top_screen screen;
    struct visit visit;
    struct functions functions;
    ARRAY(struct profile_reading) readings; /* the latest of each of the visit's files */
    uint64_t read_ns;
    struct top_figures figures;
};

static bool has_key(const char *word, const char *key)
{
    return strncmp(word, key, strlen(key)) == 0 && word[strlen(key)] == '=';
}

static void take_setting(struct top *top, const char *word)
{
    const size_t length = strcspn(word, "=");

    runtime_options_check_word(word);
    if (runtime_options_check(word, length, word + length + 1) &
            ~mode_table[MODE_PROFILE].activities ||
        has_key(word, "output") || has_key(word, "mode"))
        cli_usage_error("top keeps no trace, so it takes no %.*s=; use 'sledtrace record -p'",
                        (int)length, word);
    if (has_key(word, "duration"))
        sled_parse_time(word + length + 1, &top->visit.duration_ns);
    else
        *ARRAY_PUSH(&top->visit.words) = xalloc_string(word);
}

static void take_option(struct top *top, int option, char **argv)
{
    if (option == 'h')
        command_help(&top_command);
    if (option == 'n')
        top->tables = cli_number("--count", optarg, 1, INT_MAX);
    if (option == OPTION_TOP)
        top->rows = cli_number("--top", optarg, 1, INT_MAX);
    if (option == OPTION_SORT)
        top->screen.view.order =
            (enum top_order)cli_choice("column", optarg, top_order_names, TOP_ORDERS);
    if (option == OPTION_INTERVAL)
        top->interval_ns = command_time("--interval", argv);
    if (top->interval_ns < SECOND / 10 || top->interval_ns > 3600 * SECOND)
        cli_usage_error("--interval: give 100ms to 3600s");
}

static void read_request(struct top *top, int argc, char **argv)
{
    *ARRAY_PUSH(&top->visit.words) = xalloc_string("mode=profile");
    /* A later value replaces an earlier one. */
    *ARRAY_PUSH(&top->visit.words) = xalloc_string("budget=5%");
    for (int option; (option = cli_next_option(argc, argv, "hn:", options)) != -1;)
        take_option(top, option, argv);
    for (char **word = argv + optind; *word; word++) {
        if (strchr(*word, '='))
            take_setting(top, *word);
        else if (!top->visit.pid)
            top->visit.pid = (pid_t)cli_number("PID", *word, 1, INT_MAX);
        else
            cli_usage_error("'%s' is not OPTION=VALUE, and top watches one process", *word);
    }
    if (!top->visit.pid)
        cli_usage_error("give a process's id, as in 'sledtrace top 4242'; 'sledctl list' has them");
}

static void read_file(struct top *top, struct visit_file *file, struct profile_reading *latest)
{
    const bool is_live = visit_file_is_live(file);
    char *link = visit_file_link(file);
    struct profile_reading reading;

    profile_reading_take(&reading, link, &top->functions);
    top_figures_add(&top->figures, latest, &reading);
    profile_reading_free(latest);
    *latest = reading;
    if (!is_live && file->writer != top->visit.pid) {
        profile_reading_free(latest);
        visit_file_let_go(file);
    }
    free(link);
}

static void measure(struct top *top)
{
    const struct visit_files *files = &top->visit.files;

    visit_look_around(&top->visit);

    const uint64_t now = monotonic_ns();

    top_figures_free(&top->figures);
    top->figures.interval_ns = now - top->read_ns;
    top->read_ns = now;
    for (size_t i = 0; i < files->all.count; i++) {
        if (i == top->readings.count)
            *ARRAY_PUSH(&top->readings) = (struct profile_reading){0};
        if (files->all.items[i].descriptor >= 0)
            read_file(top, &files->all.items[i], &top->readings.items[i]);
    }
}

/* If reading is slow, the next one waits, so that top itself takes at most half a processor. */
static uint64_t next_reading(const struct top *top)
{
    return top->read_ns + MAX(top->interval_ns, 2 * (monotonic_ns() - top->read_ns));
}

static enum visit_news watch_on_screen(struct top *top)
{
    struct pollfd keys = {STDIN_FILENO, POLLIN, 0};

    for (uint64_t next = next_reading(top);;) {
        const struct top_table table =
            top_table_make(&top->figures, &top->screen.view, &top->functions);

        top_screen_draw(&top->screen, &table, top->visit.pid, top->visit.remark);

        const enum top_key key = top_screen_take_key(&top->screen, &table);
        const enum visit_news news =
            key == TOP_NO_KEY ? visit_wait(&top->visit, next, &keys) : VISIT_WOKEN;

        free(table.lines.items);
        if (key == TOP_KEY_QUIT || keys.revents & ~POLLIN)
            return VISIT_SIGNALLED;
        if (news == VISIT_SIGNALLED || news == VISIT_OVER)
            return news;
        if (news == VISIT_TIME) {
            measure(top);
            next = next_reading(top);
        }
    }
}

/* In pieces that cannot block, so that a signal is heard even if nothing reads the output. */
static enum visit_news print(struct top *top, const char *text)
{
    while (*text) {
        struct pollfd output = {STDOUT_FILENO, POLLOUT, 0};
        const enum visit_news news = visit_wait(&top->visit, UINT64_MAX, &output);

        if (news != VISIT_WOKEN)
            return news;

        const ssize_t size =
            output.revents ? write(STDOUT_FILENO, text, strnlen(text, PIPE_BUF)) : 0;

        if (size < 0 && errno != EPIPE) {
            cli_warn("standard output: cannot write: %s", strerror(errno));
            top->visit.has_failed = true;
        }
        if (size < 0)
            return VISIT_SIGNALLED;
        text += size;
    }
    return VISIT_TIME;
}

static enum visit_news print_table(struct top *top, bool is_first)
{
    const struct top_table table =
        top_table_make(&top->figures, &top->screen.view, &top->functions);
    struct xalloc_stream stream;
    FILE *output = xalloc_stream_open(&stream);

    fputs(is_first ? "" : "\n", output);
    top_table_write_summary(&table, top->visit.pid, output);
    top_table_write_heading(&table, output);
    top_table_write_lines(&table, 0, top->rows, shorten_terminal_width(stdout), output);
    if (table.lines.count > top->rows)
        fprintf(output, "and %zu more; --top=N lists them\n", table.lines.count - top->rows);
    top_table_write_lack(&table, output);

    char *text = xalloc_stream_close(&stream);
    const enum visit_news news = print(top, text);

    free(text);
    free(table.lines.items);
    return news;
}

static enum visit_news watch_plainly(struct top *top)
{
    /* With no events asked for, it tells only that the reader has gone. */
    struct pollfd output = {STDOUT_FILENO, 0, 0};
    enum visit_news news = VISIT_TIME;

    for (uint64_t done = 0; news == VISIT_TIME && (!top->tables || done < top->tables); done++) {
        const uint64_t next = next_reading(top);

        while ((news = visit_wait(&top->visit, next, &output)) == VISIT_WOKEN && !output.revents)
            continue;
        if (news != VISIT_TIME)
            break;
        measure(top);
        news = print_table(top, !done);
    }
    return news;
}

static void watch(struct top *top)
{
    struct visit *visit = &top->visit;

    /* What has happened so far includes the start, so it is only the first to be subtracted. */
    measure(top);
    top_figures_free(&top->figures);

    const bool has_screen = !top->tables && top_screen_open();
    const enum visit_news news = has_screen ? watch_on_screen(top) : watch_plainly(top);

    top_screen_close();
    if (news == VISIT_OVER && !visit_is_due(visit))
        cli_warn("%d: %s", visit->pid, visit_why_over(visit));
}

static int run(int argc, char **argv)
{
    struct top top = {.interval_ns = SECOND, .rows = PLAIN_ROWS, .visit.discards = true};

    read_request(&top, argc, argv);

    char *output = staging_scratch(top.visit.pid);

    /* With no folder, the attempt says what is wrong. */
    top.visit.output = output ? output : "/tmp/sled-top.{pid}.sled";
    functions_init(&top.functions);
    visit_begin(&top.visit);
    watch(&top);
    visit_end(&top.visit);
    while (top.readings.count)
        profile_reading_free(&top.readings.items[--top.readings.count]);
    free(top.readings.items);
    top_figures_free(&top.figures);
    functions_free(&top.functions);
    visit_free(&top.visit);
    free(output);
    return top.visit.has_failed ? CLI_FAILURE : CLI_SUCCESS;
}

const struct command top_command = {
    "top",
    "a live table of a running process's functions",
    "Usage: sledtrace top [OPTION...] PID [OPTION=VALUE...]\n"
    "Shows the calls a second, shares of time and percentiles of the functions of a running\n"
    "process and its descendants. It traces with budget=5% unless you give another, and leaves\n"
    "them as they were. With no terminal it prints plain tables.\n"
    "\n"
    "  -n, --count=N    print N plain tables, and leave\n"
    "  --interval=TIME  between tables; 1s by default\n"
    "  --sort=COLUMN    self (the default), total, calls, p50 or p99\n"
    "  --top=N          the rows of a plain table; 20 by default\n"
    "  OPTION=VALUE     what to trace, as far as a profile allows\n"
    "\n"
    "Keys: s, t, n, m and p sort by self, total, calls, p50 and p99. / filters by name. The "
    "arrows\n"
    "choose a function, c shows its callers, and Esc goes back. q leaves.\n"
    "\n"
    "Examples:\n"
    "  sledtrace top 4242\n"
    "  sledtrace top --count=1 --interval=10s 4242 'only=db::*' budget=1%\n",
    OPTIONS_OF_RUNTIME,
    run,
};
