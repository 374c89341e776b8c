/* Strings that are unique by their text and live for ever. */
#ifndef SLED_PROGRAM_NAMES_H
#define SLED_PROGRAM_NAMES_H

#include <stddef.h>
#include <stdint.h>

struct domain;
struct itt_string_handle;
struct label;

struct name {
    struct label *labels;
    struct domain *domain;            /* the domain of this name, if there is one */
    struct itt_string_handle *handle; /* the collector's, once it has been asked */
    struct itt_string_handle *served; /* what Sled's own collector gives its clients */
    uint32_t hash;
    uint32_t length;
    char text[];
};

/* NULL if there is no memory. Safe anywhere outside the locks, and takes none for a known name. */
struct name *name_intern(const char *text, size_t length);

#endif
