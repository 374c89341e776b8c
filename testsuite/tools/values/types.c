/* A call for each kind of type and of path. struct hidden is defined in another unit. */
#include "traced.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum state {
    IDLE = -1,
    BUSY = 3
};

struct command {
    const char *name;
    char tag[4];
    signed level : 3;
    unsigned mask : 11;
    union {
        int64_t number;
        struct {
            uint8_t low, high;
        };
    };
    short grid[2][3];
    void *raw;
    struct command *next;
    char rest[];
};

typedef struct client {
    struct command **argv;
    struct hidden *hidden;
} client;

struct large {
    long cells[9];
};

struct hidden *make_hidden(void);

/* NOLINTBEGIN(misc-unused-parameters): they are traced all the same */
TRACED bool scalars(int8_t a, uint16_t b, char c, enum state d, float e, double f, bool g)
{
    return !g;
}

TRACED const char *texts(const char *word, const unsigned char *bytes, size_t size)
{
    return word + 1;
}

TRACED void serve(const client *c)
{
}
TRACED void wide(long double a, __int128 b, struct large c, int after)
{
}
TRACED void variadic(double first, ...)
{
}
/* NOLINTEND(misc-unused-parameters) */

int main(void)
{
    static struct command get = {
        "GET", "abcd", -3, 2000, {0x0201}, {{1, 2, 3}, {4, 5, 6}}, "opaque", &get, "tail",
    };
    struct command *argv[] = {NULL, &get};

    scalars(-128, 65535, 'A', IDLE, 0.5F, -2.25, true);
    texts("word", (const unsigned char *)"binary", 3);
    serve(&(client){argv, make_hidden()});
    wide(1, 2, (struct large){{[8] = 88}}, -4);
    variadic(1.5, -7, "more");
    return 0;
}
