/* Which DWARF unit or function holds an address. */
#ifndef SLED_TOOLS_DEBUG_RANGES_H
#define SLED_TOOLS_DEBUG_RANGES_H

#include "util/xalloc.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Some code of a unit or a function. */
struct debug_range {
    Dwarf_Addr start, end;
    Dwarf_Die die;
};

typedef ARRAY(struct debug_range) debug_ranges;

/* Add, then sort, then find. The last returns NULL if none holds the address. */
void debug_ranges_add(debug_ranges *ranges, Dwarf_Die *die);
void debug_ranges_sort(debug_ranges *ranges);
Dwarf_Die *debug_ranges_find(const debug_ranges *ranges, uint64_t address);

bool debug_has_units(Elf *elf);

#endif
