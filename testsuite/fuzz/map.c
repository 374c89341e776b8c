/* Fuzzes maps in ELF files, archives and YAML, and all that sledmap does with one. */
#include "map/map_select.h"
#include "map/map_verify.h"
#include "map/map_write.h"
#include "map/open/map_open.h"
#include "tool.h"

static void write_all(const struct map *map)
{
    FILE *output = tool_open_output();

    map_write_functions(output, map);
    map_write_stats(output, map, TABLE_TEXT);
    map_write_sleds(output, map, TABLE_CSV);
    map_write_sleds(output, map, TABLE_JSON);
    map_write_yaml(output, map);
    tool_close_output(output);
}

/* Each lookup narrows the map, so an input gets one of them. */
static void look_up(struct map *map, size_t choice)
{
    static const char *const globs[] = {"*a*,handle<*>,module:*"};

    if (choice % 3 == 0)
        map_select_id(map, 2);
    else if (choice % 3 == 1)
        map_select_address(map, map->functions.items[0].place.address);
    else
        map_select_globs(map, globs, SLED_COUNT(globs));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct map map;

    tool_set_file(data, size);
    map_read(&map, "input");
    fuzz_require(map.found || map.problems > 0, "a map is found, or a problem is named");
    if (map.functions.count > 0 || map.problems == 0)
        write_all(&map);
    if (map.functions.count > 0) {
        if (map.has_code)
            map_verify(&map);
        look_up(&map, size);
    }
    map_free(&map);
    return 0;
}
