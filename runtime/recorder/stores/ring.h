/* mode=flight's store. */
#ifndef SLED_RECORDER_STORES_RING_H
#define SLED_RECORDER_STORES_RING_H

#include "recorder/log/store.h"

extern const struct store ring_store;

#endif
