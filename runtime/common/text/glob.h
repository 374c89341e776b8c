/* Globs over function and module names, the same for the plugin, the runtime and the tools.
   Nothing here allocates. */
#ifndef SLED_COMMON_TEXT_GLOB_H
#define SLED_COMMON_TEXT_GLOB_H

#include "common/text/glob_text.h"

SLED_BEGIN_C

struct sled_glob_subject {
    const char *linker_name;
    const char *demangled; /* with parameters; NULL if the name is not mangled */
    const char *module;    /* path of the file; NULL where there is none yet */
};

/* Takes the next glob from a list and advances `*list`. Commas and line ends split it, but not
   inside () or <>; spaces around a glob and empty globs are dropped. False at the end. */
bool sled_glob_next(const char **list, struct sled_glob *glob);

/* Only * and ? are special. `module:GLOB` matches the module's path or its last component. Any
   other glob matches the linker name, or the function's own qualified name with or without its
   leading scopes. Return type, template arguments, tags and parameters count only where the glob
   has their punctuation. */
bool sled_glob_matches(struct sled_glob glob, const struct sled_glob_subject *subject);

SLED_END_C

#endif
