/* A main that runs the function named by its argument. Link with -rdynamic. */
#ifndef TESTSUITE_SCENARIO_H
#define TESTSUITE_SCENARIO_H

#include "traced.h"

#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#define SCENARIO extern "C" TRACED
#else
#define SCENARIO TRACED
#endif

/* Gives a function a frame of that size, most of which it never writes. */
#define FRAME_OF(size) \
    char frame[size];  \
    __asm__ volatile("" : : "r"(frame) : "memory")

/* A static program cannot look one up. */
#ifdef ONLY_SCENARIO
SCENARIO void ONLY_SCENARIO(void);
#define dlsym(library, name) ONLY_SCENARIO
#endif

/* NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once */
int main(int argc, char **argv)
{
    void (*scenario)(void) = argc > 1 ? (void (*)(void))dlsym(RTLD_DEFAULT, argv[1]) : NULL;

    assert(scenario);
    scenario();
    puts("done");
    return 0;
}

#endif
