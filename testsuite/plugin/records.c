/* Prints one field of each record in the map on standard input: flags, frame or argument. */
#include "common/abi/map.h"

#include <stdio.h>
#include <string.h>

static void print(const struct sled_function *function, const char *field)
{
    printf("%s", function->name);
    if (strcmp(field, "frame") == 0)
        printf(" %u", function->frame_size);
    else if (strcmp(field, "argument") == 0)
        printf(" %u", function->argument);
    else if (strcmp(field, "vectors") == 0)
        printf(" %s", function->flags & SLED_RECORD_NO_VECTORS ? "no" : "yes");
    else
        printf("%s%s%s%s", function->flags & SLED_RECORD_ALWAYS ? " always" : "",
               function->flags & SLED_RECORD_LOG_ARGUMENT ? " arg1" : "",
               function->flags & SLED_RECORD_WIDE ? " wide" : "",
               function->flags & SLED_RECORD_X87 ? " x87" : "");
    putchar('\n');
}

int main(int argc, char **argv)
{
    static _Alignas(uint32_t) unsigned char bytes[1 << 20];
    struct sled_map_cursor cursor = {bytes, fread(bytes, 1, sizeof bytes, stdin), 0, 0};
    struct sled_function function;
    enum sled_map_status status;

    while ((status = sled_map_next(&cursor, &function)) == SLED_MAP_FUNCTION)
        print(&function, argv[argc - 1]);
    return status != SLED_MAP_END;
}
