/* Names for formats whose readers know a function only by its name: no two are the same, and they
   carry the marks. A zeroed one is new. */
#ifndef SLED_TOOLS_DISTINCT_NAMES_H
#define SLED_TOOLS_DISTINCT_NAMES_H

#include "read/functions.h"

struct distinct_names {
    struct keymap takers; /* from the digest of a name to how many have asked for it */
    struct keymap given;
};

/* "load#2 (task in app) [unfinished]", where `name` is "load" and was asked for before. It is spelt
   as for a terminal, is not empty, and does not begin with a space. The caller frees it. */
char *distinct_name(struct distinct_names *names, const struct functions *functions,
                    uint32_t function, const char *name, uint32_t marks);
void distinct_names_free(struct distinct_names *names);

#endif
