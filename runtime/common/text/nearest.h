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

/* Each guess reads every name, so of a long list only the first few globs that miss get one. */
static inline size_t sled_nearest_most_guesses(size_t functions)
{
    return 1 + 100000 / (functions + 1);
}

SLED_END_C

#endif
