/* Finds the reasons for the slowest calls' paths, following each wait for a lock to the thread that
   was waited for, and on to what that waited for. */
#ifndef SLED_TOOLS_SLOWEST_EXPLAIN_H
#define SLED_TOOLS_SLOWEST_EXPLAIN_H

#include "analysis/slowest.h"

/* For each path, at most so many causes are named and followed. */
#define SLOWEST_MOST_CAUSES 4

/* After slowest_find: explains the first `most_parts` of each call that has waits. It replays
   their traces again, with nothing cut down, twice for each link of the longest chain. */
void slowest_explain(struct slowest *slowest, struct traces *traces, size_t most_parts);

#endif
