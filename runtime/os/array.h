/* Arrays that double as they fill. Call with signals blocked. */
#ifndef SLED_OS_ARRAY_H
#define SLED_OS_ARRAY_H

#include <stddef.h>
#include <stdint.h>

/* Moves `*capacity` items, which may be none, to an array that has room for twice as many, and for
   at least `least`. Returns NULL, leaving the old one as it was, if there is no memory. Free the
   result with memory_free. */
void *array_grow(void *items, uint32_t *capacity, size_t item_size, uint32_t least);

#endif
