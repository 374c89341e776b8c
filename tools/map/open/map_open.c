/* Tells the kinds of map file apart by their content. */
#include "map/open/map_open.h"

#include "common/abi/trace.h"
#include "map/open/archive.h"
#include "map/open/elf_map.h"
#include "map/xray/xray_records.h"
#include "map/xray/xray_yaml.h"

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
