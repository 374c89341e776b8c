/* Prints a scene. */
#ifndef SLED_TOOLS_LIVE_INSPECT_SHOW_H
#define SLED_TOOLS_LIVE_INSPECT_SHOW_H

#include "live/inspect/names.h"
#include "live/inspect/scene.h"

void show_text(const struct scene *scene, struct names *names);
void show_json(const struct scene *scene, struct names *names);

#endif
