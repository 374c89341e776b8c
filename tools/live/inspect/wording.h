/* Words that the text and the JSON share. */
#ifndef SLED_TOOLS_LIVE_INSPECT_WORDING_H
#define SLED_TOOLS_LIVE_INSPECT_WORDING_H

#include "live/inspect/scene.h"

/* Why the thread's stack is not whole; NULL if it is. Free it. */
char *wording_gap(const struct seen_thread *thread);

/* Why this thread, unlike others, shows no ages; or NULL. */
const char *wording_no_ages(const struct seen_thread *thread);

/* The file that the thread's descriptor is open on, or NULL. Free it. */
char *wording_descriptor(const struct seen_thread *thread);

/* "running", "waiting", "uninterruptible" or "stopped". */
const char *wording_state(const struct seen_thread *thread);

#endif
