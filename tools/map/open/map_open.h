/* Reads a map from a file of any kind that can hold one. */
#ifndef SLED_TOOLS_MAP_OPEN_H
#define SLED_TOOLS_MAP_OPEN_H

#include "map/map.h"

/* Reads an ELF file, an archive or YAML; "-" is standard input. Says on standard error what it
   cannot read, counts that in `problems`, and keeps the rest. */
void map_read(struct map *map, const char *path);

#endif
