/* The source line of an address, and the calls that were inlined there. */
#ifndef SLED_TOOLS_LIVE_INSPECT_LINES_H
#define SLED_TOOLS_LIVE_INSPECT_LINES_H

#include "util/xalloc.h"

#include <elfutils/libdw.h>

struct source_place {
    char *function; /* demangled; NULL if it is not known */
    char *file;     /* likewise, and then `line` is 0 */
    int line;
};

typedef ARRAY(struct source_place) source_places;

bool lines_are_in(Elf *elf);

/* For a link-time address: the inlined functions from the innermost, and then the real one, which
   is always there. `dwarf` may be NULL. */
source_places lines_at(Dwarf *dwarf, uint64_t address);
void lines_free(source_places *places);

#endif
