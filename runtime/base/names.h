/* Strings that are unique by their text and live for ever. Call with signals blocked. */
#ifndef SLED_BASE_NAMES_H
#define SLED_BASE_NAMES_H

#include <stdint.h>

struct itt_string_handle;

struct name {
    struct name *next;
    struct itt_string_handle *handle; /* the collector's, once it has been asked */
    uint32_t hash;
    char text[];
};

/* NULL if there is no memory. */
struct name *name_intern(const char *text);

#endif
