/* A function that goes by its frame pointer cannot be unwound without the thread's registers, which
   a thread that must not be stopped does not give. This looks for the frame on the stack instead.
 */
#ifndef SLED_TOOLS_LIVE_INSPECT_GUESS_H
#define SLED_TOOLS_LIVE_INSPECT_GUESS_H

#include "live/inspect/names.h"
#include "live/inspect/scene.h"

/* For a thread with GAP_MINDS_STOP. If it finds one that leads to the start of the thread, it
   replaces the stack, and the gap becomes GAP_GUESSED. */
void guess_frames(const struct scene *scene, struct names *names, struct seen_thread *thread);

#endif
