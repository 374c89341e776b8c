/* A player's fast path. */
#ifndef SLED_TOOLS_FREQUENT_EVENTS_H
#define SLED_TOOLS_FREQUENT_EVENTS_H

#include "replay/player.h"

/* Nearly all of a replay is spent here. It stops at the first event that needs any care. */
void frequent_events_play(struct player *player);

#endif
