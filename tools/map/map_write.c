/* Writes a map as a table, as XRay's YAML, or as totals. */
#include "map/map_write.h"

#include <inttypes.h>
#include <stdlib.h>

#include "elf/demangle.h"
#include "util/cli.h"
#include "util/escape.h"

enum total {
    TOTAL_FUNCTIONS,
    TOTAL_SLEDS,
    TOTAL_OF_KIND,
    TOTAL_CODE_BYTES = TOTAL_OF_KIND + MAP_KINDS,
    TOTAL_MAP_BYTES,
    TOTAL_ADDED_BYTES,
    TOTALS,
};

static const struct table_column total_columns[TOTALS] = {
    {"functions", "functions", TABLE_NUMBER},
    {"sleds", "sleds", TABLE_NUMBER},
    {"function_enter", "  function-enter", TABLE_NUMBER},
    {"function_exit", "  function-exit", TABLE_NUMBER},
    {"tail_exit", "  tail-exit", TABLE_NUMBER},
    {"log_args_enter", "  log-args-enter", TABLE_NUMBER},
    {"custom_event", "  custom-event", TABLE_NUMBER},
    {"typed_event", "  typed-event", TABLE_NUMBER},
    {"landing", "  landing", TABLE_NUMBER},
    {"sled_bytes", "bytes of sleds", TABLE_NUMBER},
    {"map_bytes", "bytes of map", TABLE_NUMBER},
    {"added_bytes", "bytes added", TABLE_NUMBER},
};

static union table_cell string_cell(const char *text)
{
    return (union table_cell){.string = text ? text : ""};
}

/* The caller frees it. */
static char *other_names(const struct map *map, const struct map_function *function)
{
    if (!function->other_name_count)
        return xalloc_string(function->shared ? "?" : "");
    return demangle_list(map->other_names.items + function->first_other_name,
                         function->other_name_count);
}

/* The caller frees it. */
static char *label_of(const struct map *map, const struct map_function *function)
{
    char *name = demangle(function->name[0] ? function->name : "?");

    if (!function->shared)
        return name;

    char *others = other_names(map, function);
    char *label = xalloc_format("%s  [shared with %s]", name, others);

    free(others);
    free(name);
    return label;
}

static bool has_shared_bodies(const struct map *map)
{
    for (size_t i = 0; i < map->functions.count; i++)
        if (map->functions.items[i].shared)
            return true;
    return false;
}

void map_write_functions(FILE *output, const struct map *map)
{
    const struct table_column columns[] = {
        {NULL, map_is_mixed(map) ? "tracer" : NULL, TABLE_STRING},
        {NULL, "id", TABLE_NUMBER},
        {NULL, map->has_members ? "member" : NULL, TABLE_STRING},
        {NULL, map->has_sections ? "section" : NULL, TABLE_STRING},
        {NULL, "address", TABLE_ADDRESS},
        {NULL, map->has_code ? "size" : NULL, TABLE_NUMBER},
        {NULL, "sleds", TABLE_NUMBER},
        {NULL, "name", TABLE_STRING},
    };
    struct table *table = table_start(output, TABLE_TEXT, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];
        char *name = label_of(map, function);
        const union table_cell cells[SLED_COUNT(columns)] = {
            string_cell(map_source_names[function->source]),
            {.number = function->id},
            string_cell(function->member),
            string_cell(function->place.section),
            {.number = function->place.address},
            {.number = function->size},
            {.number = function->sled_count},
            string_cell(name),
        };

        table_row(table, cells);
        free(name);
    }
    table_finish(table);
}

static void add_sled_rows(struct table *table, const struct map *map,
                          const struct map_function *function)
{
    char *name = demangle(function->name);
    char *others = other_names(map, function);

    for (size_t i = 0; i < function->sled_count; i++) {
        const struct map_sled *sled = &map_sleds(map, function)[i];
        const union table_cell cells[] = {
            {.number = function->id},
            {.number = sled->place.address},
            {.number = function->place.address},
            string_cell(map_kind_names[sled->kind]),
            {.number = sled->always},
            string_cell(name),
            string_cell(function->name),
            {.number = function->size},
            string_cell(sled->place.section),
            string_cell(function->member),
            string_cell(map_source_names[function->source]),
            string_cell(others),
        };

        table_row(table, cells);
    }
    free(others);
    free(name);
}

void map_write_sleds(FILE *output, const struct map *map, enum table_format format)
{
    const struct table_column columns[] = {
        {"id", NULL, TABLE_NUMBER},
        {"address", NULL, TABLE_ADDRESS},
        {"function", NULL, TABLE_ADDRESS},
        {"kind", NULL, TABLE_STRING},
        {"always_instrument", NULL, TABLE_BOOLEAN},
        {"name", NULL, TABLE_STRING},
        {map->has_code ? "linker_name" : NULL, NULL, TABLE_STRING},
        {map->has_code ? "size" : NULL, NULL, TABLE_NUMBER},
        {map->has_sections ? "section" : NULL, NULL, TABLE_STRING},
        {map->has_members ? "member" : NULL, NULL, TABLE_STRING},
        {map_is_mixed(map) ? "tracer" : NULL, NULL, TABLE_STRING},
        {has_shared_bodies(map) ? "shared_with" : NULL, NULL, TABLE_STRING},
    };
    struct table *table = table_start(output, format, columns, SLED_COUNT(columns));

    for (size_t i = 0; i < map->functions.count; i++)
        add_sled_rows(table, map, &map->functions.items[i]);
    table_finish(table);
}

void map_write_yaml_sled(FILE *output, uint32_t id, uint64_t function, const char *name,
                         const struct map_sled *sled)
{
    fprintf(output,
            "- { id: %" PRIu32 ", address: 0x%" PRIX64 ", function: 0x%" PRIX64
            ", kind: %s, always-instrument: %s, function-name: ",
            id, sled->place.address, function, map_kind_names[sled->kind],
            sled->always ? "true" : "false");
    escape_yaml(output, name);
    fprintf(output, ", version: %d }\n", sled->version);
}

static size_t write_yaml_sleds(FILE *output, const struct map *map,
                               const struct map_function *function, size_t written)
{
    char *name = demangle(function->name);

    for (size_t i = 0; i < function->sled_count; i++) {
        const struct map_sled *sled = &map_sleds(map, function)[i];

        if (sled->kind >= MAP_XRAY_KINDS)
            continue;
        map_write_yaml_sled(output, function->id, function->place.address, name, sled);
        written++;
    }
    free(name);
    cli_check_output(output);
    return written;
}

void map_write_yaml(FILE *output, const struct map *map)
{
    size_t written = 0;

    fputs("---\n", output);
    for (size_t i = 0; i < map->functions.count; i++)
        written = write_yaml_sleds(output, map, &map->functions.items[i], written);
    fputs(written > 0 ? "...\n" : "[]\n...\n", output);
}

static void add_up(const struct map *map, union table_cell totals[TOTALS])
{
    for (size_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        totals[TOTAL_FUNCTIONS].number++;
        totals[TOTAL_SLEDS].number += function->sled_count;
        totals[TOTAL_MAP_BYTES].number += function->record_size;
        for (size_t j = 0; j < function->sled_count; j++) {
            const struct map_sled *sled = &map_sleds(map, function)[j];

            totals[TOTAL_OF_KIND + sled->kind].number++;
            if (sled->encoding)
                totals[TOTAL_CODE_BYTES].number += sled->encoding->added;
        }
    }
    totals[TOTAL_ADDED_BYTES].number =
        totals[TOTAL_CODE_BYTES].number + totals[TOTAL_MAP_BYTES].number;
}

void map_write_stats(FILE *output, const struct map *map, enum table_format format)
{
    union table_cell totals[TOTALS] = {{.number = 0}};
    const size_t count = map_has_encodings(map) ? TOTALS : TOTAL_CODE_BYTES;

    add_up(map, totals);
    if (format != TABLE_TEXT) {
        struct table *table = table_start(output, format, total_columns, count);

        table_row(table, totals);
        table_finish(table);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const bool is_rare = i > TOTAL_OF_KIND + MAP_TAIL && i < TOTAL_CODE_BYTES;

        if (!is_rare || totals[i].number > 0)
            fprintf(output, "%-16s %10" PRIu64 "\n", total_columns[i].heading, totals[i].number);
    }
}
