/* A library that uses libc, and can serve as an auditing library. */
#include "traced.h"

#include <unistd.h>

TRACED int greet(void)
{
    return 7;
}

#ifndef WITHOUT_LIBC
int guest_process(void)
{
    return getpid();
}
#endif

unsigned la_version(unsigned version)
{
    return version;
}
