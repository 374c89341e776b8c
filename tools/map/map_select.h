/* Narrows a map to some of its functions. Ids stay as they were. */
#ifndef SLED_TOOLS_MAP_SELECT_H
#define SLED_TOOLS_MAP_SELECT_H

#include "map/map.h"

/* Each reports a problem if it finds nothing. */
void map_select_source(struct map *map, enum map_source source);
void map_select_id(struct map *map, uint32_t id);
void map_select_address(struct map *map, uint64_t address);

/* Also reports each single glob of the lists that matches nothing. */
void map_select_globs(struct map *map, const char *const *lists, size_t count);

#endif
