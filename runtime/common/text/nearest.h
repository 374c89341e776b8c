/* Finds the function whose name is nearest to a glob that matched none. Nothing here allocates. */
#ifndef SLED_COMMON_TEXT_NEAREST_H
#define SLED_COMMON_TEXT_NEAREST_H

#include "common/text/glob.h"

SLED_BEGIN_C

#define SLED_NEAREST_SIZE 200

/* Start with only `glob` set, and offer each function. */
struct sled_nearest {
    struct sled_glob glob;
    size_t distance;
    char
        name[SLED_NEAREST_SIZE]; /* as a glob; empty while none is near enough to have been meant */
};

void sled_nearest_offer(struct sled_nearest *nearest, const struct sled_glob_subject *subject);

SLED_END_C

#endif
