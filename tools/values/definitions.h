/* Finds the definition of a struct that its own unit only declares. */
#ifndef SLED_TOOLS_VALUES_DEFINITIONS_H
#define SLED_TOOLS_VALUES_DEFINITIONS_H

#include "util/keymap.h"
#include "util/xalloc.h"

#include <elfutils/libdw.h>
#include <stdbool.h>

struct definition {
    Dwarf_Die die;     /* its `addr` is NULL if there is none */
    bool is_ambiguous; /* different structs have the name */
};

/* Set `dwarf` and zero the rest. The first search reads every unit's types. */
struct definitions {
    Dwarf *dwarf;
    bool is_indexed;
    struct keymap by_name;        /* a digest of the qualified name, to an index plus 1 */
    struct keymap by_declaration; /* its `addr`, likewise */
    ARRAY(struct definition) all;
};

struct definition definitions_find(struct definitions *definitions, Dwarf_Die *declaration);
void definitions_free(struct definitions *definitions);

#endif
