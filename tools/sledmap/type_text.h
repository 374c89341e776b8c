/* A type's name, much as the source has it. */
#ifndef SLED_TOOLS_SLEDMAP_TYPE_TEXT_H
#define SLED_TOOLS_SLEDMAP_TYPE_TEXT_H

#include "values/type.h"

/* Without scopes, and with every function's type as "function". The caller frees it. */
char *type_text(const struct value_type *type);

#endif
