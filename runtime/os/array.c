/* Copies to a larger block. */
#include "os/array.h"

#include "os/memory.h"

#include <string.h>

void *array_grow(void *items, uint32_t *capacity, size_t item_size, uint32_t least)
{
    const uint32_t larger = *capacity ? 2 * *capacity : least;
    void *grown =
        larger && larger <= SIZE_MAX / item_size ? memory_allocate(larger * item_size) : NULL;

    if (!grown)
        return NULL;
    if (items)
        memcpy(grown, items, *capacity * item_size);
    memory_free(items, *capacity * item_size);
    *capacity = larger;
    return grown;
}
