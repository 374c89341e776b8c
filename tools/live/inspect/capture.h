/* Takes the stack of each of a process's threads, stopping as few as it can. */
#ifndef SLED_TOOLS_LIVE_INSPECT_CAPTURE_H
#define SLED_TOOLS_LIVE_INSPECT_CAPTURE_H

#include "live/inspect/scene.h"

void capture_list_threads(struct scene *scene);

/* After that and unwind_prepare. Fills in each thread, leaving out those that end meanwhile. */
void capture_threads(struct scene *scene);

/* The name that ps shows for a process or a thread; "" if it has gone. Free it. */
char *capture_name(pid_t thread);

#endif
