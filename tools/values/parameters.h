/* Lists a function's parameters in the order of the source. */
#ifndef SLED_TOOLS_VALUES_PARAMETERS_H
#define SLED_TOOLS_VALUES_PARAMETERS_H

#include "values/place.h"
#include "values/type.h"

struct parameter {
    char *name;         /* argN if it has none that can be written */
    bool is_hidden;     /* the compiler added it, and it is not `this` */
    Dwarf_Die concrete; /* what has its location; `addr` is NULL if there is none */
    struct value_type type;
    struct place place;
};

typedef ARRAY(struct parameter) parameter_list;

/* Fills in all but their places. Returns whether the function is variadic. */
bool parameters_read(parameter_list *parameters, Dwarf_Die *function);

/* The end of the chain of an entry's abstract origins. */
Dwarf_Die die_origin(Dwarf_Die *die);

#endif
