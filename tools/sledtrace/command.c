/* What the command lines of sledtrace's commands share. */
#include "sledtrace/command.h"

#include "common/text/glob.h"
#include "common/text/quantity.h"
#include "read/open/trace_folder.h"
#include "read/sled/sled_reader.h"
#include "read/xray/xray_maps.h"
#include "util/runtime_options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_THREAD = 1024, /* past any command's own */
    OPTION_FROM,
    OPTION_TO,
    OPTION_UNDER,
    OPTION_MIN_TIME,
    OPTION_DEPTH,
    OPTION_HIDE,
    OPTION_THROUGH,
    OPTION_SOURCE,
    OPTION_BINARY,
    OPTION_MAP,
};

static const struct option shared_options[] = {
    {"thread", required_argument, NULL, OPTION_THREAD},
    {"from", required_argument, NULL, OPTION_FROM},
    {"to", required_argument, NULL, OPTION_TO},
    {"under", required_argument, NULL, OPTION_UNDER},
    {"min-time", required_argument, NULL, OPTION_MIN_TIME},
    {"depth", required_argument, NULL, OPTION_DEPTH},
    {"hide", required_argument, NULL, OPTION_HIDE},
    {"through", required_argument, NULL, OPTION_THROUGH},
    {"source", required_argument, NULL, OPTION_SOURCE},
    {"binary", required_argument, NULL, OPTION_BINARY},
    {"map", required_argument, NULL, OPTION_MAP},
    {0},
};

static const char cutting_help[] =
    "\nCutting down (the time of a call that is left out goes to its caller's self time):\n"
    "  --thread=TID|GLOB,...  only these threads, by tid or name\n"
    "  --from=TIME --to=TIME  only this part, such as 1.5s to 1520ms after the start\n"
    "  --under=GLOB,...       only these functions or tasks, and what they call\n"
    "  --min-time=TIME        only calls that took at least this long, such as 20us\n"
    "  --depth=N              only N levels of calls, counted from the top or from --under\n"
    "  --hide=GLOB,...        leave these functions out, and move their callees up\n"
    "  --through=GLOB,...     only the paths through these functions, and the time on those\n"
    "  --source=GLOB,...      hide all functions but those of these files, such as 'db/*.c'\n";

static const char binary_help[] =
    "  --binary=PATH          for --source: where a traced program or its debug file is now\n";

static const char xray_help[] =
    "\nA trace can be a basic log of Clang's XRay:\n"
    "  --map=FILE  the program that wrote it, or its YAML map; one for all logs, or one for each\n";

static struct filter filter = FILTER_KEEPING_ALL;
static ARRAY(const char *) binaries;

void command_write_help(const struct command *command)
{
    const char *examples = strstr(command->help, "\nExamples:");
    const char *rest = examples ? examples : strchr(command->help, '\0');
    const bool cuts = command->shared_options == OPTIONS_OF_CUTTING;

    printf("%.*s%s", (int)(rest - command->help), command->help, cuts ? cutting_help : "");
    if (cuts && !strstr(command->help, "  --binary="))
        fputs(binary_help, stdout);
    if (command->shared_options == OPTIONS_OF_RUNTIME)
        runtime_options_write_help();
    else if (command->shared_options != OPTIONS_OF_NONE)
        fputs(xray_help, stdout);
    fputs(rest, stdout);
}

void command_help(const struct command *command)
{
    command_write_help(command);
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

enum table_format command_table_format(const char *name)
{
    return (enum table_format)cli_choice("format", name, table_format_names, TABLE_FORMATS);
}

enum table_format command_text_or_json(const char *name)
{
    static const char *const names[] = {"text", "json"};

    return cli_choice("format", name, names, SLED_COUNT(names)) ? TABLE_JSON : TABLE_TEXT;
}

enum trace_state command_allowed_state(const char *name)
{
    const char *const names[] = {trace_state_name(TRACE_WHOLE), trace_state_name(TRACE_UNENDED),
                                 trace_state_name(TRACE_INCOMPLETE)};

    return (enum trace_state)cli_choice("state", name, names, SLED_COUNT(names));
}

/* As in a column of seconds, whose nine decimals leave no doubt about the unit. */
static bool parse_bare_seconds(const char *text, uint64_t *ns)
{
    static const struct sled_unit units[] = {{"", 1000000000}, {0}};
    const char *point = strchr(text, '.');

    return point && strlen(point + 1) == 9 && sled_parse_quantity(text, units, ns);
}

/* Takes the next word too if it is the unit of a time that was pasted without quotes. */
static bool parse_split_time(const char *text, char **argv, uint64_t *ns)
{
    if (!argv[optind])
        return false;

    char *whole = xalloc_format("%s %s", text, argv[optind]);
    const bool is_time = sled_parse_time(whole, ns) && access(argv[optind], F_OK) != 0;

    free(whole);
    optind += is_time;
    return is_time;
}

uint64_t command_time(const char *option, char **argv)
{
    uint64_t ns = 0;

    if (!parse_split_time(optarg, argv, &ns) && !sled_parse_time(optarg, &ns) &&
        strcmp(optarg, "0") != 0 && !parse_bare_seconds(optarg, &ns))
        cli_usage_error("%s: '%s' is not a time; " SLED_TIME_ADVICE, option, optarg);
    return ns;
}

const char *command_list(const char *option, const char *earlier, const char *text)
{
    const char *rest = text;
    struct sled_glob first;

    if (earlier)
        cli_usage_error("%s is given twice; give one list, with commas", option);
    if (!sled_glob_next(&rest, &first))
        cli_usage_error("option '%s' needs a value", option);
    return text;
}

static void add_binary(const char *path)
{
    if (access(path, R_OK) != 0)
        cli_fail("%s: %s; --binary takes a program, library, debug file or folder", path,
                 strerror(errno));
    *ARRAY_PUSH(&binaries) = path;
}

bool command_has_spare_binary(void)
{
    return binaries.count && !filter.source;
}

/* Returns false if it is the command's own. */
static bool take_shared_option(int option, char **argv)
{
    switch (option) {
    case OPTION_THREAD:
        filter.threads = command_list("--thread", filter.threads, optarg);
        return true;
    case OPTION_FROM:
        filter.from = command_time("--from", argv);
        return true;
    case OPTION_TO:
        filter.to = command_time("--to", argv);
        return true;
    case OPTION_UNDER:
        filter.under = command_list("--under", filter.under, optarg);
        return true;
    case OPTION_MIN_TIME:
        filter.min_time = command_time("--min-time", argv);
        return true;
    case OPTION_HIDE:
        filter.hide = command_list("--hide", filter.hide, optarg);
        return true;
    case OPTION_THROUGH:
        filter.through = command_list("--through", filter.through, optarg);
        return true;
    case OPTION_SOURCE:
        filter.source = command_list("--source", filter.source, optarg);
        return true;
    case OPTION_BINARY:
        add_binary(optarg);
        return true;
    case OPTION_MAP:
        xray_maps_add(optarg);
        return true;
    case OPTION_DEPTH:
        filter.depth = (uint32_t)cli_number("--depth", optarg, 1, INT32_MAX);
        return true;
    default:
        return false;
    }
}

int command_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    size_t count = 0;
    int option;

    while (options[count].name)
        count++;

    struct option *all = xalloc_zeroed(count + SLED_COUNT(shared_options), sizeof *all);

    memcpy(mempcpy(all, options, count * sizeof *all), shared_options, sizeof shared_options);
    do
        option = cli_next_option(argc, argv, letters, all);
    while (take_shared_option(option, argv));
    free(all);
    return option;
}

bool command_cuts(void)
{
    return filter_cuts(&filter);
}

/* Alone, or with a slash or only dots, the name of a folder is no glob. */
bool command_names_traces(int argc, char **argv)
{
    const char *word = argv[optind];
    struct sled_trace_header header;

    return trace_peek(word, &header) ||
           (trace_folder_is(word) &&
            (optind + 1 == argc || strchr(word, '/') || !word[strspn(word, ".")]));
}

static void open_cut_down(struct traces *traces, char *const *paths, size_t count,
                          enum folder_taking taking)
{
    if (filter.from >= filter.to)
        cli_usage_error("--to must be later than --from; both count from the start of the trace");
    traces_open_operands(traces, paths, count, taking);
    traces->functions.places = (struct debug_places){binaries.items, binaries.count};
    traces_cut_down(traces, &filter);
}

void command_open_side(struct traces *traces, char *const *paths, size_t count)
{
    const bool is_first = !filter.is_one_side;

    filter.is_one_side = true;
    open_cut_down(traces, paths, count, FOLDER_FOR_SUMS);
    if (is_first)
        traces_state_filter(traces);
}

static size_t count_operands(int argc, char **argv)
{
    if (optind == argc)
        cli_usage_error("name a trace, as in 'sledtrace %s app.sled'", argv[0]);
    return (size_t)(argc - optind);
}

void command_open_traces(struct traces *traces, enum folder_taking taking, int argc, char **argv)
{
    open_cut_down(traces, argv + optind, count_operands(argc, argv), taking);
    traces_state_filter(traces);
}

void command_open_files(struct traces *traces, int argc, char **argv)
{
    traces_open_operands(traces, argv + optind, count_operands(argc, argv), FOLDER_WITH_COPIES);
}

int command_run_table(const struct command *command,
                      void (*report)(struct traces *traces, enum table_format format, FILE *output),
                      int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    enum table_format format = TABLE_TEXT;
    struct traces traces;

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        if (option == OPTION_FORMAT)
            format = command_table_format(optarg);
        else
            command_help(command);
    }
    command_open_traces(&traces, FOLDER_FOR_SUMS, argc, argv);
    report(&traces, format, stdout);
    traces_close(&traces);
    cli_finish_output(stdout);
    return CLI_SUCCESS;
}
