/* Looks at a class's destructor, and at how it can be copied and moved. */
#include "values/triviality.h"

#include <dwarf.h>
#include <string.h>

enum role {
    ROLE_NONE,
    ROLE_DESTRUCTOR,
    ROLE_COPIER, /* a constructor, as are the next two */
    ROLE_MOVER,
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
    const bool moves = dwarf_tag(&first.die) == DW_TAG_rvalue_reference_type;

    if (target.kind != TYPE_RECORD || strcmp(type_name(&target), own) != 0)
        return ROLE_NONE;
    if (is_constructor(name, own))
        return declared > 1 ? ROLE_MAYBE_COPIER : moves ? ROLE_MOVER : ROLE_COPIER;
    return moves ? ROLE_MOVE_ASSIGNMENT : ROLE_NONE;
}

/* How many of a class's functions have one role. */
struct role_count {
    size_t provided, defaulted, deleted;
};

static enum triviality judge(const struct role_count counts[ROLES])
{
    const struct role_count *copiers = &counts[ROLE_COPIER], *movers = &counts[ROLE_MOVER];
    const struct role_count *assignments = &counts[ROLE_MOVE_ASSIGNMENT];
    bool has_rivals = false;

    /* DWARF lists a function whose constraints fail, beside the one that counts. */
    for (enum role role = ROLE_DESTRUCTOR; role <= ROLE_MOVER; role++) {
        if (counts[role].provided && !counts[role].defaulted)
            return CLASS_NONTRIVIAL;
        has_rivals |= counts[role].provided > 0;
    }
    if (has_rivals)
        return CLASS_UNCERTAIN;
    if (copiers->defaulted || movers->defaulted)
        return CLASS_TRIVIAL;
    /* Any of these deletes the copy constructor. */
    if (copiers->deleted || movers->deleted || assignments->provided || assignments->defaulted ||
        assignments->deleted)
        return CLASS_UNCOPYABLE;
    return counts[ROLE_MAYBE_COPIER].provided ? CLASS_UNCERTAIN : CLASS_TRIVIAL;
}

enum triviality triviality_of(const struct value_type *record)
{
    Dwarf_Die die = record->die, child;
    struct role_count counts[ROLES] = {0};

    for (int end = dwarf_child(&die, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_subprogram)
            continue;
        if (die_number(&child, DW_AT_virtuality, 0))
            return CLASS_NONTRIVIAL;
        /* What the compiler declared is trivial if the bases and fields are. */
        if (dwarf_hasattr(&child, DW_AT_artificial))
            continue;
        struct role_count *count = &counts[role_of(&child, record)];

        if (dwarf_hasattr(&child, DW_AT_deleted))
            count->deleted++;
        else if (die_number(&child, DW_AT_defaulted, 0) == DW_DEFAULTED_in_class)
            count->defaulted++;
        else
            count->provided++;
    }
    return judge(counts);
}
