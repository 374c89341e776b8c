/* The DWARF of the very build that was traced, and which of its units holds an address. */
#ifndef SLED_TOOLS_DEBUG_UNITS_H
#define SLED_TOOLS_DEBUG_UNITS_H

#include "elf/debug_ranges.h"
#include "elf/debug_zstd.h"
#include "read/functions.h"

#include <elfutils/libdw.h>

struct debug_units {
    Elf *elf;     /* NULL if no file has debug information */
    Dwarf *dwarf; /* NULL also if that cannot be read */
    struct debug_expansion expansion;
    debug_ranges ranges; /* .debug_aranges would say the same, but it is optional */
};

/* Fills in a zeroed one. Returns the problem, as debug_file_search gives it. */
const char *debug_units_open(struct debug_units *units, const struct binary *binary,
                             struct debug_places places);
void debug_units_close(struct debug_units *units);

#endif
