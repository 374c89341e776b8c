/* mode=profile's store. */
#ifndef SLED_RECORDER_STORES_PROFILE_H
#define SLED_RECORDER_STORES_PROFILE_H

#include "recorder/log/store.h"

extern const struct store profile_store;

#endif
