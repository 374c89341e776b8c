/* Pairs each XRay log with its map, and keeps the latest map for the next log. */
#include "read/xray/xray_maps.h"

#include <stdlib.h>
#include <string.h>

#include "map/map_select.h"
#include "map/open/map_open.h"
#include "util/cli.h"

static struct given_maps {
    ARRAY(const char *) paths;
    ARRAY(const char *) logs; /* in the order in which they were first opened */
    struct map latest;
} given;

void xray_maps_add(const char *path)
{
    *ARRAY_PUSH(&given.paths) = path;
}

bool xray_maps_are_given(void)
{
    return given.paths.count != 0;
}

static const char *map_path(const char *log)
{
    size_t index = 0;

    if (given.paths.count == 0)
        cli_fail("%s: is an XRay log, which holds no names; add --map=FILE, with the program that "
                 "wrote it or its YAML map",
                 log);
    if (given.paths.count == 1)
        return given.paths.items[0];
    while (index < given.logs.count && strcmp(given.logs.items[index], log) != 0)
        index++;
    if (index == given.paths.count)
        cli_fail("%s: has no map; give one --map for all the XRay logs, or one for each", log);
    if (index == given.logs.count)
        *ARRAY_PUSH(&given.logs) = log;
    return given.paths.items[index];
}

const struct map *xray_maps_for(const char *path)
{
    const char *wanted = map_path(path);
    struct map *map = &given.latest;

    if (map->path == wanted)
        return map;
    map_free(map);
    map_read(map, wanted);
    if (map->has_sections || map->has_members)
        map_problem(map, NULL, "ids are settled by the linker, and this is not linked");
    if (map->problems == 0 && map->has_code)
        map_select_source(map, MAP_XRAY);
    if (map->problems > 0)
        cli_fail("%s: needs as --map the program that wrote it, or its YAML map", path);
    return map;
}

static int compare_with_id(const void *key, const void *function)
{
    const uint32_t a = *(const uint32_t *)key;
    const uint32_t b = ((const struct map_function *)function)->id;

    return (a > b) - (a < b);
}

const struct map_function *xray_maps_function(const struct map *map, uint32_t id)
{
    if (map->functions.count == 0)
        return NULL;
    return bsearch(&id, map->functions.items, map->functions.count, sizeof *map->functions.items,
                   compare_with_id);
}

void xray_maps_free(void)
{
    map_free(&given.latest);
    free(given.paths.items);
    free(given.logs.items);
    given = (struct given_maps){0};
}
