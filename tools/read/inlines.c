/* Lists a unit's functions when it is first needed. They may be nested in anything, as a lambda is
   in a function whose code lies elsewhere. */
#include "read/inlines.h"

#include "read/debug_units.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    DEEPEST = 128,
};

struct inlines {
    struct debug_units units;
    ARRAY(debug_ranges) functions;
    struct keymap functions_by_unit; /* from its offset to an index, plus 1 */
};

struct inlines *inlines_open(const struct binary *binary, struct debug_places places)
{
    struct inlines *inlines = xalloc_zeroed(1, sizeof *inlines);

    debug_units_open(&inlines->units, binary, places);
    return inlines;
}

void inlines_close(struct inlines *inlines)
{
    if (!inlines)
        return;
    for (size_t i = 0; i < inlines->functions.count; i++)
        free(inlines->functions.items[i].items);
    free(inlines->functions.items);
    keymap_free(&inlines->functions_by_unit);
    debug_units_close(&inlines->units);
    free(inlines);
}

static void list_functions(debug_ranges *ranges, Dwarf_Die *unit)
{
    Dwarf_Die path[DEEPEST];

    for (size_t depth = dwarf_child(unit, path) == 0; depth;) {
        Dwarf_Die *die = &path[depth - 1];

        if (dwarf_tag(die) == DW_TAG_subprogram)
            debug_ranges_add(ranges, die);
        if (depth < DEEPEST && dwarf_tag(die) != DW_TAG_inlined_subroutine &&
            dwarf_child(die, die + 1) == 0) {
            depth++;
            continue;
        }
        while (depth && dwarf_siblingof(&path[depth - 1], &path[depth - 1]) != 0)
            depth--;
    }
    debug_ranges_sort(ranges);
}

static const debug_ranges *functions_of(struct inlines *inlines, Dwarf_Die *unit)
{
    const uint64_t key = dwarf_dieoffset(unit);
    Dwarf_Die split;
    uint8_t type = 0;

    if (!keymap_get(&inlines->functions_by_unit, key)) {
        debug_ranges *ranges = ARRAY_PUSH(&inlines->functions);
        const bool is_split =
            dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
            type == DW_UT_skeleton && split.addr;

        *ranges = (debug_ranges){0};
        list_functions(ranges, is_split ? &split : unit);
        keymap_put(&inlines->functions_by_unit, key, (uint32_t)inlines->functions.count);
    }
    return &inlines->functions.items[keymap_get(&inlines->functions_by_unit, key) - 1];
}

/* Moves to the child that holds the address, if there is one. */
static bool descend(Dwarf_Die *die, uint64_t address)
{
    Dwarf_Die child;

    for (int status = dwarf_child(die, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, address) > 0) {
            *die = child;
            return true;
        }
    }
    return false;
}

static const char *name_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));

    return name ? name : dwarf_diename(die);
}

size_t inlines_at(struct inlines *inlines, uint64_t address, const char *names[INLINES_MOST])
{
    Dwarf_Die *unit = debug_ranges_find(&inlines->units.ranges, address);
    const Dwarf_Die *function =
        unit ? debug_ranges_find(functions_of(inlines, unit), address) : NULL;
    size_t count = 0;

    if (!function)
        return 0;
    for (Dwarf_Die die = *function; count < INLINES_MOST && descend(&die, address);)
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine && (names[count] = name_of(&die)))
            count++;
    return count;
}
