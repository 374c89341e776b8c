/* The ending of a counted noun. */
#ifndef SLED_TOOLS_PLURAL_H
#define SLED_TOOLS_PLURAL_H

#include <stdint.h>

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
