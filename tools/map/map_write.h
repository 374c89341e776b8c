/* Writes a map's functions, sleds or totals. */
#ifndef SLED_TOOLS_MAP_WRITE_H
#define SLED_TOOLS_MAP_WRITE_H

#include "map/map.h"
#include "util/table.h"

/* A row for each function, as text. */
void map_write_functions(FILE *output, const struct map *map);

/* A row for each sled, as CSV or JSON. */
void map_write_sleds(FILE *output, const struct map *map, enum table_format format);

/* XRay's format, and so only its kinds of sled. */
void map_write_yaml(FILE *output, const struct map *map);

/* One line of that, for the function that has this id, address and name. */
void map_write_yaml_sled(FILE *output, uint32_t id, uint64_t function, const char *name,
                         const struct map_sled *sled);

void map_write_stats(FILE *output, const struct map *map, enum table_format format);

#endif
