/* The command line of `sledtrace export`, and the table of its formats. */
#include "output/destination.h"
#include "output/export.h"
#include "sledtrace/command.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct format {
    const char *name;
    void (*write)(struct traces *traces, const struct export_options *options, FILE *output);
    bool has_weight; /* it adds calls up, so it can read a profile */
    const char *summary;
} formats[] = {
    {"chrome", export_chrome, false, "every call on a timeline, for Perfetto and speedscope"},
    {"perfetto", export_perfetto, false, "the same in Perfetto's own binary format, and smaller"},
    {"speedscope", export_speedscope, false, "every call, in speedscope's own JSON"},
    {"xray", export_xray, false, "a basic log for llvm-xray; its map goes to FILE.yaml"},
    {"folded", export_folded, true, "one line for each call path, for flame graphs"},
    {"html", export_html, false, "one page for a browser: slowest calls, flame graph, functions"},
};

enum {
    OPTION_WEIGHT = OPTION_OWN
};

static const struct option options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"weight", required_argument, NULL, OPTION_WEIGHT},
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

static struct request read_request(int argc, char **argv)
{
    static const char *const weights[WEIGHTS] = {
        [WEIGHT_TIME] = "time",           [WEIGHT_CALLS] = "calls",
        [WEIGHT_RUNNING] = "running",     [WEIGHT_WAITING] = "waiting",
        [WEIGHT_PREEMPTED] = "preempted", [WEIGHT_OFF_CPU] = "off-cpu"};
    struct request request = {0};
    bool has_weight = false;

    for (int option; (option = command_next_option(argc, argv, "ho:", options)) != -1;) {
        has_weight |= option == OPTION_WEIGHT;
        if (option == OPTION_FORMAT)
            request.format = parse_format(optarg);
        else if (option == OPTION_WEIGHT)
            request.options.weight =
                (enum export_weight)cli_choice("weight", optarg, weights, WEIGHTS);
        else if (option == 'o')
            request.path = optarg;
        else
            help();
    }
    if (!request.format)
        cli_usage_error("choose a format, such as --format=html for a browser or --format=perfetto "
                        "for a timeline; 'sledtrace export --help' lists them");
    if (has_weight && !request.format->has_weight)
        cli_usage_error("--weight does not apply to --format=%s", request.format->name);
    return request;
}

static bool is_binary(const struct format *format)
{
    return format->write == export_perfetto || format->write == export_xray;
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

    command_open_traces(&traces, argc, argv);
    refuse_own_input(&traces, request.path);
    if (!request.format->has_weight && request.format->write != export_html)
        traces_refuse_profiles(&traces, "a timeline");
    if (request.options.weight >= WEIGHT_RUNNING)
        traces_require_waits(&traces, "that --weight");
    destination_check(request.path);

    struct destination output = destination_open(request.path);

    if (is_binary(request.format) && isatty(fileno(output.stream)))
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
    "convert traces for a timeline viewer or a flame graph",
    "Usage: sledtrace export --format=FORMAT [OPTION...] TRACE...\n"
    "Converts traces for other tools.\n"
    "\n"
    "  --format=FORMAT      one of those listed below\n"
    "  -o, --output=FILE    write there instead of to standard output\n"
    "  --weight=time|calls  for folded: self nanoseconds (the default), or numbers of calls\n"
    "  --weight=running|waiting|preempted|off-cpu\n"
    "                       with waits=1: that part of self time; off-cpu is the two before it\n"
    "\n"
    "Examples:\n"
    "  sledtrace export --format=html -o app.html app.sled\n"
    "  sledtrace export --format=perfetto -o app.pftrace app.sled\n"
    "  sledtrace export --format=xray -o app.xray app.sled\n"
    "  sledtrace export --format=folded app.sled | flamegraph.pl >app.svg\n"
    "  sledtrace export --format=folded --weight=off-cpu app.sled | flamegraph.pl >waits.svg\n",
    OPTIONS_OF_CUTTING,
    run,
};
