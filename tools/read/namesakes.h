/* Matches functions by name, within one set of traces and across builds. */
#ifndef SLED_TOOLS_NAMESAKES_H
#define SLED_TOOLS_NAMESAKES_H

#include "read/functions.h"

struct namesake {
    const char *name, *qualifier;
};

/* Numbers names from 0, as they are first seen. A zeroed one is empty. */
struct namesakes {
    ARRAY(struct namesake) all;
    struct keymap by_digest;
    struct string_pool strings;
};

/* Clones, such as f.isra.0, have the name of their original. An annotation matches only one of its
   kind and domain, and a function with no name only itself in the same build. */
uint32_t namesakes_number(struct namesakes *namesakes, struct functions *functions,
                          uint32_t function);
void namesakes_free(struct namesakes *namesakes);

#endif
