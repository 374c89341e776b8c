/* Looks at a class's destructor, and at how it can be copied and moved. */
#include "values/triviality.h"

#include <dwarf.h>
#include <string.h>

enum role {
    ROLE_NONE,
    ROLE_DESTRUCTOR,
    ROLE_COPIER,       /* a constructor that copies or moves */
    ROLE_MAYBE_COPIER, /* one whose further parameters could have defaults */
    ROLE_MOVE_ASSIGNMENT,
    ROLES,
};

/* A template's constructors have its name without the arguments. */
static bool is_constructor(const char *name, const char *own)
{
    return strlen(name) == strcspn(own, "<") && strncmp(name, own, strlen(name)) == 0;
}

static enum role role_of(Dwarf_Die *function, const struct value_type *record)
{
    const char *name = dwarf_diename(function), *own = type_name(record);
    struct value_type first = {TYPE_VOID};
    size_t declared = 0;
    Dwarf_Die child;

    if (name && *name == '~')
        return ROLE_DESTRUCTOR;
    if (!name || (!is_constructor(name, own) && strcmp(name, "operator=") != 0))
        return ROLE_NONE;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            !dwarf_hasattr(&child, DW_AT_artificial) && declared++ == 0)
            first = type_of(&child);
    if (first.kind != TYPE_REFERENCE)
        return ROLE_NONE;
    const struct value_type target = type_of(&first.die);

    if (target.kind != TYPE_RECORD || strcmp(type_name(&target), own) != 0)
        return ROLE_NONE;
    if (is_constructor(name, own))
        return declared == 1 ? ROLE_COPIER : ROLE_MAYBE_COPIER;
    return dwarf_tag(&first.die) == DW_TAG_rvalue_reference_type ? ROLE_MOVE_ASSIGNMENT : ROLE_NONE;
}

enum triviality triviality_of(const struct value_type *record)
{
    Dwarf_Die die = record->die, child;
    size_t counts[ROLES] = {0}, deleted = 0;

    for (int end = dwarf_child(&die, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_subprogram)
            continue;
        if (die_number(&child, DW_AT_virtuality, 0))
            return CLASS_NONTRIVIAL;
        /* What the compiler declared is trivial if the bases and fields are. */
        if (dwarf_hasattr(&child, DW_AT_artificial))
            continue;
        const enum role role = role_of(&child, record);
        const bool is_deleted = dwarf_hasattr(&child, DW_AT_deleted);

        if ((role == ROLE_COPIER || role == ROLE_DESTRUCTOR) && !is_deleted &&
            die_number(&child, DW_AT_defaulted, 0) != DW_DEFAULTED_in_class)
            return CLASS_NONTRIVIAL;
        counts[role]++;
        deleted += role == ROLE_COPIER && is_deleted;
    }
    if (counts[ROLE_COPIER])
        return deleted == counts[ROLE_COPIER] ? CLASS_UNCOPYABLE : CLASS_TRIVIAL;
    /* It deletes the copy constructor. */
    if (counts[ROLE_MOVE_ASSIGNMENT])
        return CLASS_UNCOPYABLE;
    return counts[ROLE_MAYBE_COPIER] ? CLASS_UNCERTAIN : CLASS_TRIVIAL;
}
