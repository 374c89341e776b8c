/* Writes the other names of functions that share one body. Call under LOCK_CONTROL. */
#ifndef SLED_RECORDER_LOG_OTHER_NAMES_H
#define SLED_RECORDER_LOG_OTHER_NAMES_H

#include "common/abi/portable.h"

/* Does nothing for a function that is not shared. Both return false if writing failed. */
bool other_names_add(uint32_t id);
bool other_names_flush(void);

#endif
