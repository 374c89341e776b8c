/* The table in which `info` lists the values that a trace holds. */
#ifndef SLED_TOOLS_INFO_VALUES_H
#define SLED_TOOLS_INFO_VALUES_H

#include "read/model.h"
#include "util/table.h"

void info_write_values(FILE *output, enum table_format format, const struct trace *trace,
                       struct functions *functions);

#endif
