/* Usage: app LIBRARY [hole]. Twice: opens the library, takes every free address within 128 MiB of
   it (but for two pages, if asked), traces its `main` into N.sled, and closes it. */
#include "sled/sled.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    REACH = 128 << 20
};

static char *reserve(char *start, size_t size)
{
    char *result =
        mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

    /* Old kernels and emulators take the address as a hint. */
    if (result != start && result != MAP_FAILED)
        munmap(result, size);
    return result == start ? start : MAP_FAILED;
}

static void take(char *start, size_t pages)
{
    const size_t page = (size_t)getpagesize();

    if (reserve(start, pages * page) == MAP_FAILED && pages > 1) {
        take(start, pages / 2);
        take(start + pages / 2 * page, pages - pages / 2);
    }
}

int main(int argc, char **argv)
{
    const size_t page = (size_t)getpagesize();

    for (int round = 0; round < 2; round++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        int (*run)(void) = (int (*)(void))dlsym(library, "main");
        char *centre = (char *)((size_t)run & -page);
        char *hole = MAP_FAILED;

        for (char *at = centre - REACH / 2; argc > 2 && hole == MAP_FAILED; at += page)
            hole = reserve(at, 2 * page);
        take(centre - REACH, 2 * REACH / page);
        if (hole != MAP_FAILED)
            munmap(hole, 2 * page);
        if (sled_start(round ? "output=1.sled quiet=1" : "output=0.sled quiet=1") != 0)
            return 1;
        run();
        sled_stop();
        dlclose(library);
    }
    return 0;
}
