/* Finds the traces in a folder. */
#ifndef SLED_TOOLS_TRACE_FOLDER_H
#define SLED_TOOLS_TRACE_FOLDER_H

#include "util/xalloc.h"

#include <stdbool.h>

/* A zeroed one is empty. */
struct trace_paths {
    ARRAY(char *) all;
    struct string_pool strings;
};

/* Each takes what the one before it does, and more. */
enum folder_taking {
    FOLDER_FOR_SUMS,       /* no snapshot whose recording is there, as both can hold a call */
    FOLDER_WITH_SNAPSHOTS, /* no copy of another trace there */
    FOLDER_WITH_COPIES,
};

bool trace_folder_is(const char *path);

/* Adds those that lie directly in it, by name, and says which. Ends the tool with a message if
   there are none. */
void trace_folder_list(struct trace_paths *paths, const char *folder, enum folder_taking taking);

#endif
