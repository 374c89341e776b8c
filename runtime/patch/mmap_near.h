/* Finds free addresses within given bounds, and maps them for reading and writing. */
#ifndef SLED_PATCH_MMAP_NEAR_H
#define SLED_PATCH_MMAP_NEAR_H

#include "program/image.h"

struct address_range {
    uintptr_t low; /* the mapping must lie between these */
    uintptr_t high;
    size_t size;
};

/* Each returns the address; or -EAGAIN if it has found no room, or minus another error. Tell them
 * apart by sys_error_of. */

/* At `hint` if that is free, and otherwise at the kernel's own choice, which may do as well. */
long mmap_at(const struct address_range *request, uintptr_t hint);

/* Tries a few places, ever further below `top`. */
long mmap_in_leaps(const struct address_range *request, uintptr_t top);

/* The highest place below `top`, however small the hole. */
long mmap_highest(const struct address_range *request, uintptr_t top);

/* In a hole that the loader has reserved inside a library. It goes with the library, so it must
   never be unmapped. */
long mmap_in_library(const struct address_range *request, const struct image *image);

#endif
