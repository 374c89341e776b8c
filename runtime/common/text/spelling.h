/* Finds the right spelling nearest to a mistyped word, for "did you mean". */
#ifndef SLED_COMMON_TEXT_SPELLING_H
#define SLED_COMMON_TEXT_SPELLING_H

#include "common/abi/portable.h"

SLED_BEGIN_C

/* Start with only `word` and `length` set, and offer each right spelling. */
struct sled_spelling {
    const char *word;
    size_t length;
    const char *nearest; /* NULL until something is offered */
    size_t distance;
};

void sled_spelling_offer(struct sled_spelling *spelling, const char *candidate);

/* Whether the nearest is near enough to have been meant. */
bool sled_spelling_is_close(const struct sled_spelling *spelling);

SLED_END_C

#endif
