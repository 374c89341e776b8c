/* Functions' names in an export's own spelling, each escaped once however often it is written. */
#ifndef SLED_TOOLS_EXPORT_NAMES_H
#define SLED_TOOLS_EXPORT_NAMES_H

#include "read/functions.h"

#include <stdio.h>

typedef void name_writer(FILE *output, const char *name);

struct export_names {
    struct functions *functions;
    name_writer *write;
    char **spellings;
};

/* The caller frees it. */
char *export_spell(name_writer *write, const char *text);

struct export_names export_names_start(struct functions *functions, name_writer *write);
const char *export_name(struct export_names *names, uint32_t function);
void export_names_free(struct export_names *names);

#endif
