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

bool trace_folder_is(const char *path);

/* Adds those that lie directly in it, by name, and says which. Ends the tool with a message if
   there are none. */
void trace_folder_list(struct trace_paths *paths, const char *folder, bool takes_copies);

#endif
