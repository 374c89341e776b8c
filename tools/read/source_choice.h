/* Chooses functions by the source files that they are defined in. */
#ifndef SLED_TOOLS_SOURCE_CHOICE_H
#define SLED_TOOLS_SOURCE_CHOICE_H

#include "read/functions.h"

/* As function_choice. A glob matches a file's whole path, or its last components. */
bool *source_choice(const struct functions *functions, const char *globs);

#endif
