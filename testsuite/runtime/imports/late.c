/* A library to open later, which calls IMPORT as it is loaded and again when asked. */
#include <unistd.h>

#ifndef IMPORT
#define IMPORT getppid
#endif

int late(void);

static volatile long result;

__attribute__((constructor)) static void begin(void)
{
    result = IMPORT();
}

int late(void)
{
    return IMPORT() == result;
}
