/* Reads XRay's YAML map. */
#ifndef SLED_TOOLS_XRAY_YAML_H
#define SLED_TOOLS_XRAY_YAML_H

#include "map/map.h"
#include "util/file_bytes.h"

bool map_may_be_yaml(struct bytes bytes);
void map_read_yaml(struct map *map, struct bytes bytes);

#endif
