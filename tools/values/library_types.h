/* The classes of libstdc++ that are shown as what they stand for. */
#ifndef SLED_TOOLS_VALUES_LIBRARY_TYPES_H
#define SLED_TOOLS_VALUES_LIBRARY_TYPES_H

#include "values/type.h"

/* The first bits of a text's pointer and of its length, in their object. */
struct library_text {
    int64_t pointer_bit;
    int64_t length_bit; /* negative in the old ABI, whose length lies before the characters */
};

#define OLD_STRING_LENGTH_OFFSET (-24)

/* A std::string, of any allocator. */
bool library_is_string(const struct value_type *type);

/* Whether it is such a string or a std::string_view. */
bool library_find_text(struct definitions *definitions, const struct value_type *type,
                       struct library_text *text);

/* Whether it is a smart pointer or an atomic; then `held` is its pointer or value. */
bool library_find_held(struct definitions *definitions, const struct value_type *type,
                       struct type_field *held);

#endif
