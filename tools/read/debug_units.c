/* Uses libdw, which unlike libdwfl never asks a server for a file. */
#include "read/debug_units.h"

#include "elf/debug_file.h"

#include <stdlib.h>

static bool may_have_lines(Elf *elf)
{
    return debug_is_compressed(elf) || debug_has_units(elf);
}

const char *debug_units_open(struct debug_units *units, const struct binary *binary,
                             struct debug_places places)
{
    const struct debug_search search = {binary->path, binary->build_id, binary->build_id_size,
                                        places, may_have_lines};
    const char *problem = NULL;
    Dwarf_Die die;

    if (binary->build_id_size)
        units->elf = debug_file_search(&search, &problem);
    if (units->elf && debug_expand_zstd(units->elf, &units->expansion) &&
        debug_has_units(units->elf))
        units->dwarf = dwarf_begin_elf(units->elf, DWARF_C_READ, NULL);
    for (Dwarf_CU *unit = NULL;
         units->dwarf && dwarf_get_units(units->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        debug_ranges_add(&units->ranges, &die);
    debug_ranges_sort(&units->ranges);
    return problem;
}

void debug_units_close(struct debug_units *units)
{
    dwarf_end(units->dwarf);
    elf_end(units->elf);
    debug_expansion_free(&units->expansion);
    free(units->ranges.items);
}
