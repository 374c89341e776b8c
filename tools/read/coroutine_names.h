/* GCC splits a coroutine into a ramp, which has its name and makes its frame; an actor, which is
   its body; and a destroyer, which calls the actor. */
#ifndef SLED_TOOLS_COROUTINE_NAMES_H
#define SLED_TOOLS_COROUTINE_NAMES_H

#include "read/functions.h"

/* What to call an actor or a destroyer, as "job(int) [resume]"; or NULL for any other function. The
   caller frees it. */
char *coroutine_part_name(const char *linker_name);

/* The name of the coroutine that a piece's function belongs to, as "job(int)". The caller frees it.
 */
char *coroutine_name(struct functions *functions, uint32_t index);

#endif
