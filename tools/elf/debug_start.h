/* The line at which a function begins. A line table may give its first address several: its own,
   those of inlined callees that come first, and the last of the function before it. */
#ifndef SLED_TOOLS_DEBUG_START_H
#define SLED_TOOLS_DEBUG_START_H

#include "util/keymap.h"
#include "util/xalloc.h"

#include <elfutils/libdw.h>

struct debug_place {
    const char *file; /* NULL if unknown; it may be relative to the unit's folder */
    int line;
};

/* The functions of the units that were asked about so far. A zeroed one is empty. */
struct debug_starts {
    struct keymap units;      /* their offsets */
    struct keymap by_address; /* to an index, plus 1 */
    ARRAY(Dwarf_Die) functions;
};

/* NULL if none begins there. It is valid until the next call. */
Dwarf_Die *debug_start_function(struct debug_starts *starts, Dwarf_Die *unit, uint64_t address);
struct debug_place debug_start_find(struct debug_starts *starts, Dwarf_Die *unit, uint64_t address);
void debug_starts_free(struct debug_starts *starts);

#endif
