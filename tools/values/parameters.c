/* The entry that has the code may lack parameters, or have them in any order; its origin has them
   all, but no locations. */
#include "values/parameters.h"

#include "values/item.h"

#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_CHAIN 8

typedef ARRAY(Dwarf_Die) die_list;

Dwarf_Die die_origin(Dwarf_Die *die)
{
    Dwarf_Die origin = *die;

    for (int i = 0; i < LONGEST_CHAIN && die_reference(&origin, DW_AT_abstract_origin, &origin);)
        i++;
    return origin;
}

static bool collect(Dwarf_Die *scope, die_list *list)
{
    bool is_variadic = false;
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);

        if (tag == DW_TAG_formal_parameter)
            *ARRAY_PUSH(list) = child;
        else if (tag == DW_TAG_GNU_formal_parameter_pack && dwarf_tag(scope) != tag)
            collect(&child, list);
        is_variadic |= tag == DW_TAG_unspecified_parameters;
    }
    return is_variadic;
}

static Dwarf_Die instance_of(Dwarf_Die *declared, const die_list *instances)
{
    for (size_t i = 0; i < instances->count; i++)
        if (die_origin(&instances->items[i]).addr == declared->addr)
            return instances->items[i];
    return (Dwarf_Die){0};
}

static void add(parameter_list *parameters, Dwarf_Die *declared, Dwarf_Die concrete)
{
    const char *name = dwarf_diename(declared);

    if (!name)
        name = "";
    /* The origin of a constructor or destructor has what any of its variants takes. */
    if (!concrete.addr && (strcmp(name, "__in_chrg") == 0 || strcmp(name, "__vtt_parm") == 0))
        return;
    /* A lambda's own object. */
    if (strcmp(name, "__closure") == 0)
        name = "this";

    const bool is_writable = *name == '.' || (*name && value_name_length(name) == strlen(name));
    const size_t number = parameters->count + 1;

    *ARRAY_PUSH(parameters) = (struct parameter){
        .name = is_writable ? xalloc_string(name) : xalloc_format("arg%zu", number),
        /* GCC also marks `this`, and Fortran's assumed-shape arrays. */
        .is_hidden = dwarf_hasattr(declared, DW_AT_artificial) && !isalpha((unsigned char)*name),
        .concrete = concrete,
        .type = type_of(concrete.addr ? &concrete : declared),
    };
}

bool parameters_read(parameter_list *parameters, Dwarf_Die *function)
{
    Dwarf_Die origin = die_origin(function);
    die_list declared = {0}, instances = {0};
    const bool is_variadic = collect(&origin, &declared);

    collect(function, &instances);
    for (size_t i = 0; i < declared.count; i++)
        add(parameters, &declared.items[i], instance_of(&declared.items[i], &instances));
    free(declared.items);
    free(instances.items);
    return is_variadic;
}
