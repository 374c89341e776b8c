/* The wrappers of the functions that are recorded at every call. */
#ifndef SLED_BLOCKING_CALLS_H
#define SLED_BLOCKING_CALLS_H

#include "blocking/wrapper.h"

extern const struct wrapper_table call_wrappers;

#endif
