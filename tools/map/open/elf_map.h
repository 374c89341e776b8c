/* Reads the maps of an executable, a shared library or an object. */
#ifndef SLED_TOOLS_ELF_MAP_H
#define SLED_TOOLS_ELF_MAP_H

#include "map/map.h"
#include "util/file_bytes.h"

bool map_is_elf(struct bytes bytes);

/* `member` is NULL outside an archive, and must last as long as the map. */
void map_read_elf(struct map *map, struct bytes bytes, const char *member);

#endif
