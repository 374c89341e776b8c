/* Lists a function's parameters in the order of the source. */
#ifndef SLED_TOOLS_VALUES_PARAMETERS_H
#define SLED_TOOLS_VALUES_PARAMETERS_H

#include "values/signature.h"

/* Fills in all but their places. Returns whether the function is variadic. */
bool parameters_read(struct signature *signature, Dwarf_Die *function);

/* The end of the chain of an entry's abstract origins. */
Dwarf_Die die_origin(Dwarf_Die *die);

#endif
