/* Which functions were inlined at an address, by a binary's debug information. */
#ifndef SLED_TOOLS_INLINES_H
#define SLED_TOOLS_INLINES_H

#include "read/functions.h"

#define INLINES_MOST 32

/* It finds none if there is no debug information. */
struct inlines *inlines_open(const struct binary *binary, struct debug_places places);
void inlines_close(struct inlines *inlines);

/* Gives their linker names, outermost first, and returns how many. They last until closing. */
size_t inlines_at(struct inlines *inlines, uint64_t address, const char *names[INLINES_MOST]);

#endif
