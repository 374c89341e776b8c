/* Keeps ranges in a sorted array. */
#include "elf/debug_ranges.h"

#include <stdlib.h>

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

bool debug_has_units(Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    const bool found = dwarf && dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0;

    dwarf_end(dwarf);
    return found;
}
