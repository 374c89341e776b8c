/* Owns what the readers of a map add to it, and reports their problems. */
#include "map/map.h"

#include <stdarg.h>
#include <stdlib.h>

#include "util/cli.h"

enum {
    MOST_PROBLEMS_SHOWN = 20,
    PROBLEM_SIZE = 2048,
};

const char *const map_kind_names[MAP_KINDS] = {
    "function-enter", "function-exit", "tail-exit", "log-args-enter",
    "custom-event",   "typed-event",   "landing",
};

const char *const map_source_names[MAP_SOURCES] = {"sled", "xray"};

void map_problem(struct map *map, const char *member, const char *format, ...)
{
    char problem[PROBLEM_SIZE];
    va_list arguments;

    if (map->problems++ == MOST_PROBLEMS_SHOWN)
        cli_warn("%s: further problems are not shown", map->path);
    if (map->problems > MOST_PROBLEMS_SHOWN)
        return;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    if (member)
        cli_warn("%s(%s): %s", map->path, member, problem);
    else
        cli_warn("%s: %s", map->path, problem);
}

bool map_has_encodings(const struct map *map)
{
    for (size_t i = 0; i < map->sleds.count; i++)
        if (!map->sleds.items[i].encoding)
            return false;
    return map->has_code;
}

void map_free(struct map *map)
{
    free(map->functions.items);
    free(map->sleds.items);
    free(map->other_names.items);
    string_pool_free(&map->strings);
}
