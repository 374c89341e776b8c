/* Turns linker names into the names that people read. */
#ifndef SLED_TOOLS_DEMANGLE_H
#define SLED_TOOLS_DEMANGLE_H

#include <stddef.h>

/* "ns::f(int) [clone .isra.0]" for a C++ name, "mod::f" for a Fortran one, and a copy of any other,
   such as C's "f.isra.0". The caller frees it. */
char *demangle(const char *linker_name);

/* The same, but NULL for a name that is not mangled, as struct sled_glob_subject wants it. */
char *demangle_or_null(const char *linker_name);

/* The names demangled, with ", " between them. The caller frees it. */
char *demangle_list(const char *const *linker_names, size_t count);

#endif
