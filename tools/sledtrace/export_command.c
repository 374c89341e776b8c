/* The command line of `sledtrace export`, and the table of its formats. */
#include "output/destination.h"
#include "output/export.h"
#include "sledtrace/command.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum trait {
    READS_PROFILES = 1,
    IS_BINARY = 2,
    HAS_WEIGHT = 4,
    HAS_LINES = 8,
    HAS_TOP = 16,
    HAS_SLOW_CALLS = 32,
};

static const struct format {
    const char *name;
    void (*write)(struct traces *traces, const struct export_options *options, FILE *output);
    unsigned traits;
    const char *summary;
} formats[] = {
    {"chrome", export_chrome, 0, "every call on a timeline, for Perfetto and speedscope"},
    {"perfetto", export_perfetto, IS_BINARY,
     "the same in Perfetto's own binary format, and smaller"},
    {"speedscope", export_speedscope, 0, "every call, in speedscope's own JSON"},
    {"xray", export_xray, IS_BINARY, "a basic log for llvm-xray; its map goes to FILE.yaml"},
    {"folded", export_folded, READS_PROFILES | HAS_WEIGHT,
     "one line for each call path, for flame graphs"},
    {"html", export_html, READS_PROFILES | HAS_SLOW_CALLS,
     "one page for a browser: slowest calls, flame graph, functions"},
    {"callgrind", export_callgrind, READS_PROFILES | HAS_LINES,
     "callers and callees, for KCachegrind and callgrind_annotate"},
    {"dot", export_dot, READS_PROFILES | HAS_WEIGHT | HAS_TOP,
     "a graph of the heaviest functions, for Graphviz to draw"},
    {"pprof", export_pprof, READS_PROFILES | IS_BINARY | HAS_WEIGHT | HAS_LINES,
     "calls and times by call path, for pprof"},
};

enum {
    OPTION_WEIGHT = OPTION_OWN,
    OPTION_TOP,
};

static const struct option options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"weight", required_argument, NULL, OPTION_WEIGHT},
    {"top", required_argument, NULL, OPTION_TOP},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const struct format *format;
    const char *path;
    struct export_options options;
};

static _Noreturn void help(void)
{
    command_write_help(&export_command);
    puts("\nFormats:");
    for (size_t i = 0; i < SLED_COUNT(formats); i++)
        printf("  %-12s%s\n", formats[i].name, formats[i].summary);
    cli_finish_output(stdout);
    exit(CLI_SUCCESS);
}

static const struct format *parse_format(const char *name)
{
    const char *names[SLED_COUNT(formats)];

    for (size_t i = 0; i < SLED_COUNT(formats); i++)
        names[i] = formats[i].name;
    return &formats[cli_choice("format", name, names, SLED_COUNT(names))];
}

static enum export_weight parse_weight(const char *name)
{
    const char *names[WEIGHTS];

    for (enum export_weight weight = 0; weight < WEIGHTS; weight++)
        names[weight] = weight_name(weight);
    return (enum export_weight)cli_choice("weight", name, names, WEIGHTS);
}

static void check_applies(const struct format *format, enum trait trait, const char *option,
                          bool is_given)
{
    if (is_given && !(format->traits & trait))
        cli_usage_error("%s does not apply to --format=%s", option, format->name);
}

static struct request read_request(int argc, char **argv)
{
    struct request request = {0};
    bool has_weight = false;

    for (int option; (option = command_next_option(argc, argv, "ho:", options)) != -1;) {
        has_weight |= option == OPTION_WEIGHT;
        if (option == OPTION_FORMAT)
            request.format = parse_format(optarg);
        else if (option == OPTION_WEIGHT)
            request.options.weight = parse_weight(optarg);
        else if (option == OPTION_TOP)
            request.options.top = cli_number("--top", optarg, 1, UINT32_MAX);
        else if (option == 'o')
            request.path = optarg;
        else
            help();
    }
    if (!request.format)
        cli_usage_error("choose a format, such as --format=html for a browser or --format=perfetto "
                        "for a timeline; 'sledtrace export --help' lists them");
    check_applies(request.format, HAS_WEIGHT, "--weight", has_weight);
    check_applies(request.format, HAS_TOP, "--top", request.options.top);
    check_applies(request.format, HAS_LINES, "--binary", command_has_spare_binary());
    return request;
}

/* An XRay log is both an export and a trace. */
static void refuse_own_input(const struct traces *traces, const char *path)
{
    struct stat status;

    if (!path || stat(path, &status) != 0)
        return;
    for (size_t i = 0; i < traces->count; i++)
        if (traces->all[i].device == status.st_dev && traces->all[i].inode == status.st_ino)
            cli_fail("%s: is being exported, and would be destroyed; give -o another name", path);
}

static void write_with_map(const struct request *request, struct traces *traces,
                           const struct destination *log)
{
    char *path = xalloc_format("%s.yaml", log->path);
    struct export_options with_map = request->options;

    destination_check(path);

    struct destination map = destination_open(path);

    with_map.map = map.stream;
    cli_name_output(log->path);
    request->format->write(traces, &with_map, log->stream);
    destination_close(log);
    destination_close(&map);
    destination_commit(&map);
    cli_warn("note: the log's map is %s; give it to llvm-xray with --instr_map", path);
    free(path);
}

static int run(int argc, char **argv)
{
    const struct request request = read_request(argc, argv);
    const bool has_map = request.format->write == export_xray;
    struct traces traces;

    command_open_traces(
        &traces, request.format->traits & HAS_SLOW_CALLS ? FOLDER_WITH_SNAPSHOTS : FOLDER_FOR_SUMS,
        argc, argv);
    refuse_own_input(&traces, request.path);
    if (!(request.format->traits & READS_PROFILES))
        traces_refuse_profiles(&traces, "a timeline");
    if (request.options.weight >= WEIGHT_RUNNING)
        traces_require_waits(&traces, "that --weight");
    destination_check(request.path);

    struct destination output = destination_open(request.path);

    if (request.format->traits & IS_BINARY && isatty(fileno(output.stream)))
        cli_usage_error("--format=%s is binary, and not for a terminal; name a file with -o",
                        request.format->name);
    if (has_map && output.draft) {
        write_with_map(&request, &traces, &output);
    } else {
        if (has_map)
            cli_warn("note: this log has no map; with -o FILE, its map goes to FILE.yaml");
        request.format->write(&traces, &request.options, output.stream);
        destination_close(&output);
    }
    destination_commit(&output);
    traces_close(&traces);
    return CLI_SUCCESS;
}

const struct command export_command = {
    "export",
    "convert traces for a timeline viewer, a flame graph or a call graph",
    "Usage: sledtrace export --format=FORMAT [OPTION...] TRACE...\n"
    "Converts traces for other tools.\n"
    "\n"
    "  --format=FORMAT      one of those listed below\n"
    "  -o, --output=FILE    write there instead of to standard output\n"
    "  --weight=time|calls  for folded, dot and pprof: time (the default), or numbers of calls\n"
    "  --weight=running|waiting|preempted|off-cpu\n"
    "                       with waits=1: that part of the time; off-cpu is the two before it\n"
    "  --top=N              for dot: draw N functions, not 30, and up to twice as many arrows\n"
    "  --binary=PATH        for callgrind, pprof and --source: where a traced program, library\n"
    "                       or debug file is now, or its folder; may be repeated\n"
    "\n"
    "Examples:\n"
    "  sledtrace export --format=html -o app.html app.sled\n"
    "  sledtrace export --format=perfetto -o app.pftrace app.sled\n"
    "  sledtrace export --format=xray -o app.xray app.sled\n"
    "  sledtrace export --format=callgrind -o callgrind.out.app app.sled\n"
    "  sledtrace export --format=pprof -o app.pprof app.sled\n"
    "  sledtrace export --format=dot app.sled | dot -Tsvg >calls.svg\n"
    "  sledtrace export --format=folded app.sled | flamegraph.pl >app.svg\n"
    "  sledtrace export --format=folded --weight=off-cpu app.sled | flamegraph.pl >waits.svg\n",
    OPTIONS_OF_CUTTING,
    run,
};
