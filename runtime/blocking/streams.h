/* The wrappers of stdio's reads and writes. */
#ifndef SLED_BLOCKING_STREAMS_H
#define SLED_BLOCKING_STREAMS_H

#include "blocking/wrapper.h"

extern const struct wrapper_table stream_wrappers;

#endif
