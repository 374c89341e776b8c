/* Indexes the structs of all units by their qualified names. */
#include "values/definitions.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST_SCOPE 32

/* Of its size, and its fields' names and places. */
static uint64_t layout_digest(Dwarf_Die *record)
{
    uint64_t digest = (uint64_t)dwarf_bytesize(record);
    Dwarf_Attribute attribute;
    Dwarf_Die child;

    for (int end = dwarf_child(record, &child); !end; end = dwarf_siblingof(&child, &child)) {
        Dwarf_Word offset = 0;

        if (dwarf_tag(&child) != DW_TAG_member || dwarf_hasattr(&child, DW_AT_declaration))
            continue;
        const char *name = dwarf_diename(&child);

        dwarf_formudata(dwarf_attr(&child, DW_AT_data_member_location, &attribute), &offset);
        digest = keymap_digest(digest + offset, name ? name : "", name ? strlen(name) : 0);
    }
    return digest;
}

static void add_record(struct definitions *definitions, Dwarf_Die *record, uint64_t name)
{
    uint32_t number = keymap_get(&definitions->by_name, name);

    if (!number) {
        *ARRAY_PUSH(&definitions->all) = (struct definition){0};
        number = (uint32_t)definitions->all.count;
        keymap_put(&definitions->by_name, name, number);
    }

    struct definition *known = &definitions->all.items[number - 1];

    if (dwarf_hasattr(record, DW_AT_declaration))
        keymap_put(&definitions->by_declaration, (uintptr_t)record->addr, number);
    else if (!known->die.addr)
        known->die = *record;
    else if (!known->is_ambiguous)
        known->is_ambiguous = layout_digest(&known->die) != layout_digest(record);
}

static void add_scope(struct definitions *definitions, Dwarf_Die *scope, uint64_t digest, int depth)
{
    const bool has_nesting = depth < DEEPEST_SCOPE;
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);

        if (tag != DW_TAG_namespace && tag != DW_TAG_structure_type && tag != DW_TAG_class_type &&
            tag != DW_TAG_union_type)
            continue;
        const char *name = dwarf_diename(&child);

        /* What has no name is its own unit's alone. A specification's scope is elsewhere. */
        if (!name || dwarf_hasattr(&child, DW_AT_specification))
            continue;
        const uint64_t qualified = keymap_digest(digest, name, strlen(name) + 1);

        if (tag != DW_TAG_namespace)
            add_record(definitions, &child, qualified);
        if (has_nesting)
            add_scope(definitions, &child, qualified, depth + 1);
    }
}

static void add_units(struct definitions *definitions, Dwarf *dwarf)
{
    Dwarf_Die die, split;
    uint8_t type;

    for (Dwarf_CU *unit = NULL;
         dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split) == 0;)
        add_scope(definitions, type == DW_UT_skeleton && split.addr ? &split : &die, 0, 0);
}

struct definition definitions_find(struct definitions *definitions, Dwarf_Die *declaration)
{
    if (!definitions->is_indexed) {
        add_units(definitions, definitions->dwarf);
        add_units(definitions, dwarf_getalt(definitions->dwarf));
        definitions->is_indexed = true;
    }

    const uint32_t number = keymap_get(&definitions->by_declaration, (uintptr_t)declaration->addr);

    return number ? definitions->all.items[number - 1] : (struct definition){0};
}

void definitions_free(struct definitions *definitions)
{
    keymap_free(&definitions->by_name);
    keymap_free(&definitions->by_declaration);
    free(definitions->all.items);
}
