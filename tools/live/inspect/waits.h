/* What each thread waits for, and which threads wait for each other. */
#ifndef SLED_TOOLS_LIVE_INSPECT_WAITS_H
#define SLED_TOOLS_LIVE_INSPECT_WAITS_H

#include "live/inspect/names.h"
#include "live/inspect/scene.h"

/* Fills each thread's `wait` and `deadlock`. */
void waits_find(struct scene *scene, struct names *names);

#endif
