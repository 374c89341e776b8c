/* A glob, as a part of the list or the option that holds it. */
#ifndef SLED_COMMON_TEXT_GLOB_TEXT_H
#define SLED_COMMON_TEXT_GLOB_TEXT_H

#include "common/abi/portable.h"

struct sled_glob {
    const char *text; /* not NUL-terminated */
    size_t length;
};

#endif
