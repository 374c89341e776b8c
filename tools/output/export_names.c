/* Keeps what a name_writer makes of each function's name. */
#include "output/export_names.h"

#include <stdlib.h>

char *export_spell(name_writer *write, const char *text)
{
    struct xalloc_stream stream;

    write(xalloc_stream_open(&stream), text);
    return xalloc_stream_close(&stream);
}

struct export_names export_names_start(struct functions *functions, name_writer *write)
{
    return (struct export_names){functions, write,
                                 xalloc_zeroed(functions->all.count, sizeof(char *))};
}

const char *export_name(struct export_names *names, uint32_t function)
{
    char **spelling = &names->spellings[function];

    if (!*spelling)
        *spelling = export_spell(names->write, function_name(names->functions, function));
    return *spelling;
}

void export_names_free(struct export_names *names)
{
    for (size_t i = 0; i < names->functions->all.count; i++)
        free(names->spellings[i]);
    free(names->spellings);
}
