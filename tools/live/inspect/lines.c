/* Walks down a unit's tree. dwarf_getscopes would fail where an inlined function comes from another
   unit, as with LTO. */
#include "live/inspect/lines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "elf/demangle.h"
#include "elf/elf_file.h"

enum {
    DEEPEST_SCOPE = 256,
};

typedef ARRAY(Dwarf_Die) scope_list;

bool lines_are_in(Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            strstr(elf_section_name(elf, &header), "debug_line"))
            return true;
    return false;
}

/* Not every compiler writes the index of addresses. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    if (dwarf_addrdie(dwarf, address, unit))
        return true;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
        if (unit->addr && dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
           tag == DW_TAG_module || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
           tag == DW_TAG_union_type;
}

/* Adds the functions below `scope` that hold the address, from the innermost. */
static bool find_functions(Dwarf_Die *scope, uint64_t address, int depth, scope_list *found)
{
    Dwarf_Die child;

    if (depth == DEEPEST_SCOPE || dwarf_child(scope, &child) != 0)
        return false;
    do {
        const int tag = dwarf_tag(&child);

        if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&child, address) > 0) {
            find_functions(&child, address, depth + 1, found);
            *ARRAY_PUSH(found) = child;
            return true;
        }
        if (may_hold_functions(tag) && find_functions(&child, address, depth + 1, found))
            return true;
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
}

static char *name_of(Dwarf_Die *function)
{
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    const char *name = NULL;

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !name; i++)
        name = dwarf_formstring(dwarf_attr_integrate(function, kinds[i], &attribute));
    return name ? demangle(name) : NULL;
}

static struct source_place place_in(Dwarf_Die *unit, const char *file, int line)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

    if (!file || line <= 0)
        return (struct source_place){0};
    return (struct source_place){.file = *file != '/' && folder && *folder == '/'
                                             ? xalloc_format("%s/%s", folder, file)
                                             : xalloc_string(file),
                                 .line = line};
}

static struct source_place call_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    Dwarf_Word file = 0, line = 0;

    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct source_place){0};
    return place_in(unit, dwarf_filesrc(files, file, NULL, NULL), (int)line);
}

source_places lines_at(Dwarf *dwarf, uint64_t address)
{
    source_places places = {0};
    scope_list functions = {0};
    Dwarf_Die unit, split = {0};
    uint8_t type = 0;
    int line = 0;

    *ARRAY_PUSH(&places) = (struct source_place){0};
    if (!dwarf || !find_unit(dwarf, address, &unit))
        return places;

    Dwarf_Line *row = dwarf_getsrc_die(&unit, address);

    if (row && dwarf_lineno(row, &line) == 0)
        places.items[0] = place_in(&unit, dwarf_linesrc(row, NULL, NULL), line);
    dwarf_cu_info(unit.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    find_functions(type == DW_UT_skeleton && split.addr ? &split : &unit, address, 0, &functions);
    for (size_t i = 0; i < functions.count; i++) {
        places.items[i].function = name_of(&functions.items[i]);
        if (dwarf_tag(&functions.items[i]) != DW_TAG_inlined_subroutine)
            break;
        *ARRAY_PUSH(&places) = call_of(&unit, &functions.items[i]);
    }
    free(functions.items);
    return places;
}

void lines_free(source_places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        free(places->items[i].function);
        free(places->items[i].file);
    }
    free(places->items);
}
