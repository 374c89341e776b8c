/* mode=trace's store. */
#ifndef SLED_RECORDER_STORES_FILE_H
#define SLED_RECORDER_STORES_FILE_H

#include "recorder/log/store.h"

extern const struct store file_store;

#endif
