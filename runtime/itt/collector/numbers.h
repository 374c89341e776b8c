/* Widens ITT's numbers to the three kinds that a trace holds. */
#ifndef SLED_ITT_COLLECTOR_NUMBERS_H
#define SLED_ITT_COLLECTOR_NUMBERS_H

#include "common/abi/event.h"
#include "itt/protocol.h"

/* A type that is not known is taken as ITT's default, unsigned and of 64 bits. */
enum sled_value_type value_type_from(enum itt_value_type type);
uint64_t value_widen(enum itt_value_type type, const void *values, size_t index);

#endif
