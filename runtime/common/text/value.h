/* The kinds of value that options take. Each parser says in `error` what it expected. */
#ifndef SLED_COMMON_TEXT_VALUE_H
#define SLED_COMMON_TEXT_VALUE_H

#include "common/text/text.h"

#include <stdint.h>

bool value_boolean(const char *value, bool *result, struct text *error);
bool value_size(const char *value, uint64_t *result, struct text *error);

bool value_time(const char *value, uint64_t *ns, struct text *error);
bool value_count(const char *value, uint64_t *result, struct text *error); /* from 1 */
bool value_percentage(const char *value, uint64_t *millionths, struct text *error);
bool value_signal(const char *value, int *number, struct text *error);

/* `choices` ends with NULL; the result is an index. Empty choices are never matched. */
bool value_choice(const char *value, const char *const *choices, unsigned *result,
                  struct text *error);

/* Writes a size as people read it: 512, 12.5K, 1G. */
void value_format_size(struct text *text, uint64_t size);
void value_format_time(struct text *text, uint64_t ns);

#endif
