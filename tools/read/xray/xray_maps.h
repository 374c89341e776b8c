/* The maps given with --map, which name the functions of XRay logs. */
#ifndef SLED_TOOLS_XRAY_MAPS_H
#define SLED_TOOLS_XRAY_MAPS_H

#include "map/map.h"

/* One map serves every log; several serve one each, in order. `path` must last. */
void xray_maps_add(const char *path);
bool xray_maps_are_given(void);

/* The map of the log at `path`, which must last too. Ends the tool with a message if there is no
   sound one. The map lasts until the next call. */
const struct map *xray_maps_for(const char *path);

/* NULL if the map lacks the id. */
const struct map_function *xray_maps_function(const struct map *map, uint32_t id);

/* Forgets them all. */
void xray_maps_free(void);

#endif
