/* The tables of `info` on domains and generated code. The trace must have been replayed. */
#ifndef SLED_TOOLS_INFO_ANNOTATIONS_H
#define SLED_TOOLS_INFO_ANNOTATIONS_H

#include "read/model.h"
#include "util/table.h"

void info_write_domains(FILE *output, enum table_format format, const struct trace *trace,
                        const struct functions *functions);
void info_write_methods(FILE *output, enum table_format format, const struct trace *trace,
                        uint64_t origin_ns);

#endif
