/* How numbers with units are spelled, the same for the runtime and the tools. */
#ifndef SLED_COMMON_TEXT_QUANTITY_H
#define SLED_COMMON_TEXT_QUANTITY_H

#include "common/abi/portable.h"

#define SLED_TIME_ADVICE "give a time with its unit, such as 500ns, 20us, 30ms or 2s"

struct sled_unit {
    const char *name; /* in lower case; NULL ends a list */
    uint64_t scale;
};

static inline bool sled_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool sled_same_word(const char *given, const char *lower_case);

/* A decimal number, perhaps with a fraction, then one of `units`, perhaps after spaces. */
bool sled_parse_quantity(const char *value, const struct sled_unit *units, uint64_t *result);
bool sled_parse_time(const char *value, uint64_t *ns);
bool sled_parse_size(const char *value, uint64_t *bytes);

/* A whole number, perhaps in groups: "1,234". */
bool sled_parse_count(const char *value, uint64_t *result);

/* If `at` has a space and then a unit of time or size, as a word of its own: their length. Else 0.
 */
size_t sled_spaced_unit_length(const char *at);

#endif
