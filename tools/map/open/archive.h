/* Reads the maps of an archive's members. */
#ifndef SLED_TOOLS_ARCHIVE_H
#define SLED_TOOLS_ARCHIVE_H

#include "map/map.h"
#include "util/file_bytes.h"

bool map_is_archive(struct bytes bytes);
void map_read_archive(struct map *map, struct bytes bytes);

#endif
