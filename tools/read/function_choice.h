/* Chooses functions and tasks by globs, as the runtime does. */
#ifndef SLED_TOOLS_FUNCTION_CHOICE_H
#define SLED_TOOLS_FUNCTION_CHOICE_H

#include "read/functions.h"

/* An item for each function; the caller frees it. Warns of each glob that matches nothing, and ends
   the tool if none matches. */
bool *function_choice(struct functions *functions, const char *globs);

/* The same, but NULL if none matches. */
bool *function_choice_or_null(struct functions *functions, const char *globs);

#endif
