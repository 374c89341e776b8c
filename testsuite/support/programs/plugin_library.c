/* A library for plugin_host.c. Build it with -DWORK=name. */
#include "traced.h"

#ifndef WORK
#define WORK work
#endif

int run(void);

TRACED static int WORK(void)
{
    return 6;
}

int run(void)
{
    return WORK() + 1;
}
