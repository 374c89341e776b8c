/* What functions are called. Both of these take a job's large stack. */
#ifndef SLED_PROGRAM_FUNCTION_NAME_H
#define SLED_PROGRAM_FUNCTION_NAME_H

#include "program/names.h"

#include <stdbool.h>

/* Demangled, or saying where a nameless function is, even once its library is closed. NULL if there
   is no memory. It needs no lock. */
struct name *function_name(uint32_t id);

/* Writes the demangled name into `name`. False if it is not mangled, or does not fit. The longest
   names need about 200K of stack, and it may change vector registers. */
bool function_demangle(const char *linker_name, char *name, size_t size);

#endif
