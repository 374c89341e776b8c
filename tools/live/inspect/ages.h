/* How long each call has been open, if the process is being recorded. */
#ifndef SLED_TOOLS_LIVE_INSPECT_AGES_H
#define SLED_TOOLS_LIVE_INSPECT_AGES_H

#include "live/inspect/names.h"
#include "live/inspect/scene.h"

/* Once the threads are listed: fills the scene's `recording`, and each thread's `record`. */
void ages_prepare(struct scene *scene);

/* Once they are captured: fills each thread's `ages`. */
void ages_settle(struct scene *scene, struct names *names);

#endif
