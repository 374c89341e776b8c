/* What to call a C++20 coroutine as a whole. */
#ifndef SLED_TOOLS_COROUTINE_NAMES_H
#define SLED_TOOLS_COROUTINE_NAMES_H

#include "read/functions.h"

/* The name of the coroutine that a piece's function belongs to, as "job(int)". The caller frees it.
 */
char *coroutine_name(struct functions *functions, uint32_t index);

#endif
