/* Tells whether a program or library was compiled with sleds. */
#ifndef SLED_TOOLS_SLED_CHECK_H
#define SLED_TOOLS_SLED_CHECK_H

#include <stdbool.h>

/* True if in doubt. */
bool file_may_have_sleds(const char *path);

#endif
