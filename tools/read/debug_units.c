/* Uses libdw, which unlike libdwfl never asks a server for a file. */
#include "read/debug_units.h"

#include "elf/debug_file.h"

#include <stdlib.h>

static bool has_units(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    const bool found = dwarf && dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0;

    dwarf_end(dwarf);
    return found;
}

static bool may_have_lines(Elf *elf)
{
    return debug_is_compressed(elf) || has_units(elf);
}

static int by_start(const void *left, const void *right)
{
    const struct debug_range *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

static int against_range(const void *key, const void *item)
{
    const Dwarf_Addr address = *(const uint64_t *)key;
    const struct debug_range *range = item;

    return (address >= range->end) - (address < range->start);
}

void debug_ranges_add(debug_ranges *ranges, Dwarf_Die *die)
{
    struct debug_range range = {.die = *die};
    Dwarf_Addr base;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
        /* Linkers put discarded code at 0 or 1. */
        if (range.start > 1 && range.end > range.start)
            *ARRAY_PUSH(ranges) = range;
}

void debug_ranges_sort(debug_ranges *ranges)
{
    if (ranges->count)
        qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start);
}

Dwarf_Die *debug_ranges_find(const debug_ranges *ranges, uint64_t address)
{
    struct debug_range *range = ranges->count ? bsearch(&address, ranges->items, ranges->count,
                                                        sizeof *range, against_range)
                                              : NULL;

    return range ? &range->die : NULL;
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
    if (units->elf && debug_expand_zstd(units->elf, &units->expansion) && has_units(units->elf))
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
