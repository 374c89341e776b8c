/* Reads from outside which calls the recorder holds open on a thread, and since when. */
#ifndef SLED_TOOLS_LIVE_INSPECT_OPEN_CALLS_H
#define SLED_TOOLS_LIVE_INSPECT_OPEN_CALLS_H

#include "live/inspect/scene.h"

/* While the thread is still, and its stack has just been taken: fills its `calls`, and the
   glimpse's `calls` and `time`. */
void open_calls_read(const struct scene *scene, struct seen_thread *thread);

#endif
