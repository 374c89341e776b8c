/* The value of a counter or of metadata: none, some numbers, or text. */
#ifndef SLED_TOOLS_TYPED_VALUE_H
#define SLED_TOOLS_TYPED_VALUE_H

#include "common/abi/event.h"

#include <stdbool.h>
#include <stdio.h>

/* A zeroed one is no value. */
struct value {
    enum sled_value_type type;
    const uint64_t *words; /* the numbers */
    size_t count;
    const char *text; /* untrusted */
};

/* The number, or no value. */
static inline struct value value_if(bool is_there, const uint64_t *number)
{
    return is_there ? (struct value){SLED_VALUE_UNSIGNED, number, 1, ""} : (struct value){0};
}

/* null, a number, an array or a string. Infinities and NaN, which JSON lacks, are strings. */
void value_write_json(FILE *output, const struct value *value);

/* Numbers with spaces between them, or text through `write_text`. */
void value_write(FILE *output, const struct value *value,
                 void (*write_text)(FILE *output, const char *text));

#endif
