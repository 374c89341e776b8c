/* Tells the kinds of map file apart by their content, and owns what their readers add. */
#include "map/map.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/abi/trace.h"
#include "lib/cli.h"
#include "lib/xray_records.h"
#include "map/readers.h"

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

static void read_bytes(struct map *map, struct bytes bytes)
{
    if (bytes.size == 0)
        map_problem(map, NULL, "the file is empty");
    else if (map_is_elf(bytes))
        map_read_elf(map, bytes, NULL);
    else if (map_is_archive(bytes))
        map_read_archive(map, bytes);
    else if (bytes_start_with(bytes, SLED_TRACE_MAGIC))
        map_problem(map, NULL, "a trace, not a map; read it with 'sledtrace report'");
    else if (xray_log_type(bytes) != XRAY_NO_LOG)
        map_problem(map, NULL,
                    "an XRay log, not a map; read it with 'sledtrace report --map=PROGRAM'");
    else if (map_may_be_yaml(bytes))
        map_read_yaml(map, bytes);
    else
        map_problem(map, NULL, "not an executable, library, object, archive or YAML map");
}

void map_read(struct map *map, const char *path)
{
    struct file_bytes file;
    const char *problem = file_bytes_open(&file, path, FILE_OR_PIPE);

    *map = (struct map){.path = path};
    if (problem) {
        map_problem(map, NULL, "cannot read: %s", problem);
        return;
    }
    read_bytes(map, file.bytes);
    file_bytes_close(&file);
    if (!map->found && map->problems == 0)
        map_problem(map, NULL, "no sled map; compile it with -fplugin=sled.so");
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
