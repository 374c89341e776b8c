/* sledmap: shows, searches and checks the sled map of a program, library, object or archive. */
#include <stdlib.h>
#include <string.h>

#include "common/text/glob.h"
#include "map/map_select.h"
#include "map/map_verify.h"
#include "map/map_write.h"
#include "map/open/map_open.h"
#include "sledmap/value_list.h"
#include "util/cli.h"
#include "util/escape.h"
#include "util/plural.h"

static const char help[] =
    "Usage: sledmap [OPTION...] FILE\n"
    "Shows the functions that have sleds. FILE is an executable, shared library,\n"
    "object, archive or YAML map; - is standard input. Clang's XRay maps read too.\n"
    "\n"
    "  --format=FORMAT   text (a row for each function), or yaml, json or csv\n"
    "                    (a row for each sled); yaml is XRay's\n"
    "  --id=N            only the function with this id\n"
    "  --address=HEX     only the function that holds this address\n"
    "  --only=GLOB,...   only the functions that match\n"
    "  --tracer=NAME     sled or xray: only that map, of a file that has both\n"
    "  --values=GLOB,... what values= can record of these functions; with\n"
    "                    GLOB@EXPR, that value and its fields\n"
    "  --stats           count functions, sleds by kind, and the bytes added\n"
    "  --verify          check that every sled's bytes are what the map says\n"
    "  -h, --help        show this\n"
    "  --version         show the version\n"
    "\n"
    "Examples:\n"
    "  sledmap app                             list every function\n"
    "  sledmap --only='http::*,parse' app      see what only= would patch\n"
    "  sledmap --address=0x11a4 libapp.so      name the function at an address\n"
    "  sledmap --values=handle app             list its parameters and their fields\n"
    "  sledmap --format=yaml app > map.yaml    for llvm-xray's --instr_map\n"
    "\n"
    "Exit status: 0 for success, 1 for bad input or a failed check, 2 for bad usage.\n";

enum option_code {
    OPTION_FORMAT = 256,
    OPTION_ID,
    OPTION_ADDRESS,
    OPTION_ONLY,
    OPTION_TRACER,
    OPTION_VALUES,
    OPTION_STATS,
    OPTION_VERIFY,
    OPTION_VERSION,
};

static const struct option options[] = {
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"id", required_argument, NULL, OPTION_ID},
    {"address", required_argument, NULL, OPTION_ADDRESS},
    {"only", required_argument, NULL, OPTION_ONLY},
    {"tracer", required_argument, NULL, OPTION_TRACER},
    {"values", required_argument, NULL, OPTION_VALUES},
    {"stats", no_argument, NULL, OPTION_STATS},
    {"verify", no_argument, NULL, OPTION_VERIFY},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0},
};

enum lookup {
    LOOKUP_NONE,
    LOOKUP_ID,
    LOOKUP_ADDRESS,
    LOOKUP_GLOBS,
};

struct request {
    const char *path;
    enum table_format format;
    bool yaml;
    bool stats;
    bool verify;
    enum map_source source; /* MAP_SOURCES for both */
    enum lookup lookup;
    uint64_t number; /* the id or address */
    ARRAY(const char *) glob_lists;
    ARRAY(const char *) value_lists;
};

static void parse_format(struct request *request, const char *word)
{
    static const char *const formats[] = {[TABLE_TEXT] = "text",
                                          [TABLE_CSV] = "csv",
                                          [TABLE_JSON] = "json",
                                          [TABLE_FORMATS] = "yaml"};
    const size_t choice = cli_choice("format", word, formats, SLED_COUNT(formats));

    request->yaml = choice == TABLE_FORMATS;
    request->format = request->yaml ? TABLE_TEXT : (enum table_format)choice;
}

/* Hex with or without 0x, as addr2line takes it, since nm and objdump leave the 0x out. */
static uint64_t parse_address(const char *text)
{
    const char *digits = strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
    const size_t length = strspn(digits, "0123456789abcdefABCDEF");

    if (length == 0 || digits[length] != '\0' || length - strspn(digits, "0") > 16)
        cli_usage_error("--address: '%s' is not an address; write it in hex, as in 0x1130", text);
    return strtoull(digits, NULL, 16);
}

static void parse_lookup(struct request *request, enum lookup lookup, const char *value)
{
    struct sled_glob glob;
    const char *list = value;

    if (request->lookup != LOOKUP_NONE && (request->lookup != lookup || lookup != LOOKUP_GLOBS))
        cli_usage_error("give one --id, one --address, or --only, not several of them");
    request->lookup = lookup;
    if (lookup == LOOKUP_ID)
        request->number = cli_number("--id", value, 1, UINT32_MAX);
    else if (lookup == LOOKUP_ADDRESS)
        request->number = parse_address(value);
    else if (sled_glob_next(&list, &glob))
        *ARRAY_PUSH(&request->glob_lists) = value;
    else
        cli_usage_error("--only needs a glob, such as 'parse_*'");
}

static void parse_values(struct request *request, const char *value)
{
    struct sled_glob item;
    const char *list = value;

    if (!sled_glob_next(&list, &item))
        cli_usage_error("--values needs a glob, such as 'parse_*'");
    *ARRAY_PUSH(&request->value_lists) = value;
}

static void parse_option(struct request *request, int option)
{
    switch (option) {
    case OPTION_FORMAT:
        parse_format(request, optarg);
        break;
    case OPTION_ID:
        parse_lookup(request, LOOKUP_ID, optarg);
        break;
    case OPTION_ADDRESS:
        parse_lookup(request, LOOKUP_ADDRESS, optarg);
        break;
    case OPTION_ONLY:
        parse_lookup(request, LOOKUP_GLOBS, optarg);
        break;
    case OPTION_TRACER:
        request->source =
            (enum map_source)cli_choice("tracer", optarg, map_source_names, MAP_SOURCES);
        break;
    case OPTION_VALUES:
        parse_values(request, optarg);
        break;
    case OPTION_STATS:
        request->stats = true;
        break;
    case OPTION_VERIFY:
        request->verify = true;
        break;
    case OPTION_VERSION:
        cli_version();
    default:
        fputs(help, stdout);
        cli_finish_output(stdout);
        exit(CLI_SUCCESS);
    }
}

static void parse_arguments(struct request *request, int argc, char **argv)
{
    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;)
        parse_option(request, option);
    if (optind == argc)
        cli_usage_error("no file given; see 'sledmap --help'");
    if (optind + 1 < argc)
        cli_usage_error("one file at a time, not both '%s' and '%s'", argv[optind],
                        argv[optind + 1]);
    if (request->stats && request->yaml)
        cli_usage_error("--stats has no yaml form; choose text, csv or json");
    if (request->verify && (request->stats || request->yaml || request->format != TABLE_TEXT))
        cli_usage_error("--verify prints no table; leave out --stats and --format");
    if (request->value_lists.count && (request->stats || request->verify || request->yaml ||
                                       request->lookup || request->source != MAP_SOURCES))
        cli_usage_error("--values goes with no other option but --format=text, csv or json");
    request->path = argv[optind];
}

static void mention_missing_names(const struct map *map)
{
    static const char *const remedies[MAP_SOURCES] = {
        "with names=no, they need the symbol table or the debug file",
        "XRay's map has none, so they need the symbol table or the debug file"};
    enum map_source source = MAP_SLED;
    size_t missing = 0;

    for (size_t i = 0; i < map->functions.count; i++) {
        if (map->functions.items[i].name[0] == '\0') {
            source = map->functions.items[i].source;
            missing++;
        }
    }
    if (missing > 0)
        cli_warn(
            "%s: no name for %zu of %zu functions; %s", map->path, missing, map->functions.count,
            map->has_code ? remedies[source] : "llvm-xray extract writes them with --symbolize");
}

static void select_functions(struct map *map, const struct request *request)
{
    if (request->source != MAP_SOURCES)
        map_select_source(map, request->source);
    if (map->functions.count == 0 && map->problems > 0)
        return;
    if (request->lookup == LOOKUP_ID)
        map_select_id(map, (uint32_t)request->number);
    else if (request->lookup == LOOKUP_ADDRESS)
        map_select_address(map, request->number);
    if (request->lookup == LOOKUP_GLOBS || !(request->stats || request->verify))
        mention_missing_names(map);
    if (request->lookup == LOOKUP_GLOBS)
        map_select_globs(map, request->glob_lists.items, request->glob_lists.count);
}

static void verify(struct map *map)
{
    if (!map->has_code) {
        map_problem(map, NULL, "a YAML map has no code to verify; give the program itself");
        return;
    }
    const size_t sleds = map_verify(map);
    const size_t functions = map->functions.count;

    if (map->problems > 0)
        return;
    escape_terminal(stdout, map->path);
    printf(": verified %zu sled%s in %zu function%s\n", sleds, plural(sleds), functions,
           plural(functions));
}

static void answer(struct map *map, const struct request *request)
{
    if (map->functions.count == 0 && map->problems > 0)
        return;
    if (request->verify)
        verify(map);
    else if (request->stats)
        map_write_stats(stdout, map, request->format);
    else if (request->yaml && map_is_mixed(map))
        map_problem(map, NULL,
                    "it has two maps, whose ids would clash in YAML; choose one with "
                    "--tracer=sled or --tracer=xray");
    else if (request->yaml)
        map_write_yaml(stdout, map);
    else if (request->format == TABLE_TEXT)
        map_write_functions(stdout, map);
    else
        map_write_sleds(stdout, map, request->format);
}

int main(int argc, char **argv)
{
    struct request request = {.source = MAP_SOURCES};
    struct map map;

    cli_start("sledmap");
    parse_arguments(&request, argc, argv);
    if (request.value_lists.count) {
        const enum cli_status status = value_list_write(request.path, request.value_lists.items,
                                                        request.value_lists.count, request.format);

        free(request.value_lists.items);
        return (int)status;
    }
    map_read(&map, request.path);
    if (map.found)
        select_functions(&map, &request);
    cli_keep_status(map.problems > 0 ? CLI_FAILURE : CLI_SUCCESS);
    answer(&map, &request);
    cli_finish_output(stdout);
    map_free(&map);
    free(request.glob_lists.items);
    return map.problems > 0 ? CLI_FAILURE : CLI_SUCCESS;
}
