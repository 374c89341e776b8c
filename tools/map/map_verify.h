/* Checks a map against the code that it describes. */
#ifndef SLED_TOOLS_MAP_VERIFY_H
#define SLED_TOOLS_MAP_VERIFY_H

#include "map/map.h"

/* Reports each fault as a problem of the map, which must have code. Returns the number of sleds. */
size_t map_verify(struct map *map);

#endif
