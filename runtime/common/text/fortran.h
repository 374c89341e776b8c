/* Readable names for gfortran's symbols, the same for the plugin, the runtime and the tools. */
#ifndef SLED_COMMON_TEXT_FORTRAN_H
#define SLED_COMMON_TEXT_FORTRAN_H

#include "common/abi/portable.h"

SLED_BEGIN_C

/* Fortran's names have at most 63 letters. This holds a module's, a submodule's, a procedure's and
   clone suffixes. */
#define SLED_FORTRAN_NAME_SIZE 512

/* Writes `module::procedure`, `module::submodule::procedure` or `MAIN`, with clone suffixes as the
   C++ demangler gives them. False if it does not fit, and for any other symbol: an external
   procedure's `name_` could as well be a C function. */
bool sled_fortran_name(const char *linker_name, char *name, size_t size);

SLED_END_C

#endif
