/* Lists what values= can record of some functions. */
#ifndef SLED_TOOLS_SLEDMAP_VALUE_LIST_H
#define SLED_TOOLS_SLEDMAP_VALUE_LIST_H

#include "util/cli.h"
#include "util/table.h"

/* Each of `lists` is as values= takes it. Says on standard error which items find nothing. */
enum cli_status value_list_write(const char *file, const char *const *lists, size_t count,
                                 enum table_format format);

#endif
