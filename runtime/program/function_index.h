/* Finds a function that has sleds by its address. */
#ifndef SLED_PROGRAM_FUNCTION_INDEX_H
#define SLED_PROGRAM_FUNCTION_INDEX_H

#include "program/module.h"

/* The id of the function of `module` that starts at `address`; 0 if there is none, if the module is
   no longer loaded, or if memory has run out. Needs no lock, and is safe with signals unblocked. */
uint32_t function_index_find(struct module *module, uintptr_t address);

#endif
