/* Reads a script's line, word by word. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *rest_of_line;

/* NULL for a dash, and at the line's end. */
static char *word(void)
{
    char *next = strsep(&rest_of_line, " ");

    return next && strcmp(next, "-") != 0 ? next : NULL;
}

static uint64_t number(void)
{
    const char *next = word();

    return next ? strtoull(next, NULL, 0) : 0;
}

/* Takes the rest of the line as END:LINE pairs, and returns how many. */
static unsigned line_table(uint32_t table[][2])
{
    unsigned count = 0;

    for (char *pair; (pair = word()); count++) {
        table[count][0] = (uint32_t)strtoul(pair, &pair, 0);
        table[count][1] = (uint32_t)strtoul(pair + 1, NULL, 0);
    }
    return count;
}
