/* Whether a process is being traced, by the view that its runtime keeps. */
#ifndef SLED_TOOLS_LIVE_INSPECT_RECORDING_H
#define SLED_TOOLS_LIVE_INSPECT_RECORDING_H

#include "live/inspect/scene.h"

/* Fills in the view and the mode, which points into `recording`. False if the process has a runtime
   that does not tell, being of another release. */
bool recording_find(struct recording *recording, const struct loaded *loaded);

/* Whether the view is this process's own, and not its parent's. */
bool recording_is_own(const struct recording *recording, pid_t pid);

/* Whether the session is still the one that was found. */
bool recording_goes_on(const struct recording *recording, const struct memory_map *memory);

struct moment moment_now(void);

/* The number of `size` bytes, at most 8, at `address`; or 0. */
uint64_t recording_number(const struct memory_map *memory, uint64_t address, size_t size);

#endif
