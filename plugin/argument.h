/* Finds the register of a function's first declared integer or pointer parameter. */
#ifndef SLED_PLUGIN_ARGUMENT_H
#define SLED_PLUGIN_ARGUMENT_H

#include "gcc.h"

namespace sled
{

/* Call before GCC clones functions: a clone may drop the parameter, and only a mark tells it from
   the next one. */
void mark_first_arguments();

/* A DWARF number, or SLED_NO_ARGUMENT. */
uint8_t first_argument_register(tree function);

} // namespace sled

#endif
