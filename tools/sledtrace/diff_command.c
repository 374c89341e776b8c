/* The command line of `sledtrace diff`. */
#include "common/text/quantity.h"
#include "output/report/diff_report.h"
#include "sledtrace/command.h"

#include <string.h>

enum {
    OPTION_MEASURE = OPTION_OWN,
    OPTION_TOP,
    OPTION_FAIL,
    OPTION_FLOOR,
    OPTION_ALLOW,
};

static const struct option options[] = {
    {"measure", required_argument, NULL, OPTION_MEASURE},
    {"top", required_argument, NULL, OPTION_TOP},
    {"fail-if-slower", required_argument, NULL, OPTION_FAIL},
    {"floor", required_argument, NULL, OPTION_FLOOR},
    {"allow", required_argument, NULL, OPTION_ALLOW},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    enum table_format format;
    enum diff_measure measure;
    size_t top;
    bool checks;
    struct diff_check check;
};

static uint64_t parse_growth(const char *text)
{
    static const struct sled_unit units[] = {{"%", 100}, {0}};
    uint64_t hundredths = 0;

    if (!sled_parse_quantity(text, units, &hundredths))
        cli_usage_error("--fail-if-slower: '%s' is not a percentage; give one such as 10%%", text);
    return hundredths;
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {.top = SIZE_MAX, .check.floor_ns = TABLE_NO_TIME};
    bool needs_check = false;

    for (int option; (option = command_next_option(argc, argv, "h", options)) != -1;) {
        request.checks |= option == OPTION_FAIL;
        needs_check |= option == OPTION_FLOOR || option == OPTION_ALLOW;
        if (option == OPTION_MEASURE)
            request.measure =
                (enum diff_measure)cli_choice("measure", optarg, diff_measure_names, DIFF_MEASURES);
        else if (option == OPTION_TOP)
            request.top = cli_number("--top", optarg, 1, UINT32_MAX);
        else if (option == OPTION_FAIL)
            request.check.growth = parse_growth(optarg);
        else if (option == OPTION_FLOOR)
            request.check.floor_ns = command_time("--floor", argv);
        else if (option == OPTION_ALLOW)
            request.check.allowed = command_allowed_state(optarg);
        else if (option == OPTION_FORMAT)
            request.format = command_table_format(optarg);
        else
            command_help(&diff_command);
    }
    if (needs_check && !request.checks)
        cli_usage_error("--floor and --allow need --fail-if-slower");
    return request;
}

static void open_sides(struct diff *diff, char *const *words, size_t count)
{
    size_t old = 0;

    while (old < count && strcmp(words[old], "vs") != 0)
        old++;
    if (old == count ? count != 2 : old == 0 || old + 1 == count)
        cli_usage_error("name two traces, as in 'sledtrace diff old.sled new.sled', or two sets, "
                        "as in 'sledtrace diff old.sled* vs new.sled*'");

    const size_t first_new = old == count ? 1 : old + 1;

    command_open_side(&diff->traces[DIFF_OLD], words, old == count ? 1 : old);
    command_open_side(&diff->traces[DIFF_NEW], words + first_new, count - first_new);
}

static int run(int argc, char **argv)
{
    const struct request request = read_request(argc, argv);
    struct diff diff = {.measure = request.measure};

    /* Until the check is passed, a closed pipe must not end it with success. */
    cli_keep_status(request.checks ? CLI_FAILURE : CLI_SUCCESS);
    open_sides(&diff, argv + optind, (size_t)(argc - optind));
    diff_compare(&diff);

    const enum cli_status status =
        !request.checks || diff_judge(&diff, &request.check) ? CLI_SUCCESS : CLI_FAILURE;

    cli_keep_status(status);
    diff_write(&diff, request.format, request.top, stdout);
    diff_free(&diff);
    cli_finish_output(stdout);
    return (int)status;
}

const struct command diff_command = {
    "diff",
    "what got slower between two runs or builds",
    "Usage: sledtrace diff [OPTION...] OLD NEW\n"
    "       sledtrace diff [OPTION...] OLD... vs NEW...\n"
    "Compares functions and tasks by name; clones such as f.isra.0 count as f. Those whose self\n"
    "time grew most come first, since that is where the time was lost. If both sides have\n"
    "waits=1, the change of a sum or a mean is split into running, waiting and preempted.\n"
    "\n"
    "  --measure=total|self        compare these sums, for runs of the same work; default total\n"
    "  --measure=mean|p50|p90|p99  compare the time of one call instead\n"
    "  --fail-if-slower=PERCENT    exit with 1 if a function's measure grew by more than this, "
    "and\n"
    "                              cost at least the floor; or if a trace lacks calls\n"
    "  --floor=TIME                default: 1% of the old traced time, and at least 1ms\n"
    "  --allow=unended|incomplete  judge such traces too, by what they have\n"
    "  --top=N                     only the first N rows, and any that fail\n"
    "  --format=text|csv|json\n"
    "\n"
    "Examples:\n"
    "  sledtrace diff --top=10 old.sled new.sled\n"
    "  sledtrace diff --fail-if-slower=10% old.sled* vs new.sled*\n",
    OPTIONS_OF_CUTTING,
    run,
};
