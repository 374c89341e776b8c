/* Takes out the calls that are over before --from, which costs far less than replaying them. */
#ifndef SLED_TOOLS_EARLY_CALLS_H
#define SLED_TOOLS_EARLY_CALLS_H

#include "read/sled/chunk_load.h"

/* Drops calls that begin and end among the chunk's events, before `ticks`, and hold only calls. It
   keeps the first event, and the one before any that is no part of a call, since what follows may
   be timed from there. Returns how many calls it dropped. */
size_t early_calls_drop(struct loaded_chunk *chunk, uint64_t ticks);

#endif
