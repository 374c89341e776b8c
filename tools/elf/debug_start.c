/* Picks, among the rows of an address, the one that belongs with the function's declaration. */
#include "elf/debug_start.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST_BLOCK 64

static int add_function(Dwarf_Die *function, void *argument)
{
    struct debug_starts *starts = argument;
    Dwarf_Addr base, start, end;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        if (start == end) /* it shares its address with the next */
            continue;
        *ARRAY_PUSH(&starts->functions) = *function;
        keymap_put(&starts->by_address, start, (uint32_t)starts->functions.count);
    }
    return DWARF_CB_OK;
}

Dwarf_Die *debug_start_function(struct debug_starts *starts, Dwarf_Die *unit, uint64_t address)
{
    if (!keymap_get(&starts->units, dwarf_dieoffset(unit))) {
        Dwarf_Die split;
        uint8_t type = 0;

        keymap_put(&starts->units, dwarf_dieoffset(unit), 1);
        dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
        dwarf_getfuncs(type == DW_UT_skeleton && split.addr ? &split : unit, add_function, starts,
                       0);
    }

    const uint32_t index = keymap_get(&starts->by_address, address);

    return index ? &starts->functions.items[index - 1] : NULL;
}

/* Not dwarf_decl_file, which in libdw 0.188 aborts on a split unit. With LTO, the declaration and
   its table of files are another unit's. */
static struct debug_place declaration_of(Dwarf_Die *function, Dwarf_Die *unit)
{
    struct debug_place place = {NULL, 0};
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    Dwarf_Word index = 0;
    Dwarf_Die owner;
    uint8_t type = 0;

    if (function && dwarf_decl_line(function, &place.line) == 0 &&
        dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &attribute), &index) == 0 &&
        dwarf_cu_info(attribute.cu, NULL, &type, &owner, NULL, NULL, NULL, NULL) == 0 &&
        dwarf_getsrcfiles(type == DW_UT_split_compile ? unit : &owner, &files, NULL) == 0)
        place.file = dwarf_filesrc(files, index, NULL, NULL);
    return place;
}

static bool is_inlined_code(Dwarf_Die *scope, uint64_t address, int depth)
{
    Dwarf_Die child;

    if (depth == DEEPEST_BLOCK || dwarf_child(scope, &child) != 0)
        return false;
    do {
        const int tag = dwarf_tag(&child);

        if (tag == DW_TAG_inlined_subroutine
                ? dwarf_haspc(&child, address) > 0
                : tag == DW_TAG_lexical_block && is_inlined_code(&child, address, depth + 1))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static uint64_t address_of(Dwarf_Lines *rows, size_t index)
{
    Dwarf_Addr address = 0;

    return dwarf_lineaddr(dwarf_onesrcline(rows, index), &address) == 0 ? address : UINT64_MAX;
}

static size_t first_row_from(Dwarf_Lines *rows, size_t count, uint64_t address)
{
    size_t low = 0;

    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;

        if (address_of(rows, middle) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct debug_place place_of(Dwarf_Line *row)
{
    struct debug_place place = {NULL, 0};

    if (dwarf_lineno(row, &place.line) == 0 && place.line > 0)
        place.file = dwarf_linesrc(row, NULL, NULL);
    return place;
}

static bool begins_statement(Dwarf_Line *row)
{
    bool begins = false, ends_sequence = true;

    dwarf_linebeginstatement(row, &begins);
    dwarf_lineendsequence(row, &ends_sequence);
    return begins && !ends_sequence;
}

/* With a declaration, the nearest line from there on; without one, the first. */
static bool is_better(struct debug_place place, struct debug_place best,
                      struct debug_place declared)
{
    if (!place.file || !declared.file)
        return !best.file;
    return strcmp(place.file, declared.file) == 0 && place.line >= declared.line &&
           (!best.file || place.line < best.line);
}

struct debug_place debug_start_find(struct debug_starts *starts, Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Die *function = debug_start_function(starts, unit, address);
    const struct debug_place declared = declaration_of(function, unit);
    const struct debug_place last = place_of(dwarf_getsrc_die(unit, address));
    struct debug_place best = {NULL, 0};
    Dwarf_Lines *rows = NULL;
    size_t count = 0;

    /* The last row is that of the first instruction, which is usually the function's own. */
    if (last.file && function && is_better(last, best, declared) &&
        !is_inlined_code(function, address, 0))
        return last;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return declared;
    for (size_t i = first_row_from(rows, count, address);
         i < count && address_of(rows, i) == address; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);

        if (begins_statement(row) && is_better(place_of(row), best, declared))
            best = place_of(row);
    }
    if (best.file)
        return best;
    return declared.file ? declared : last;
}

void debug_starts_free(struct debug_starts *starts)
{
    keymap_free(&starts->units);
    keymap_free(&starts->by_address);
    free(starts->functions.items);
}
