/* Calls whichever parts were linked, and then those of the libraries that its arguments name. */
#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) int old_part(int value);
__attribute__((weak)) int new_part(int value);

int main(int argc, char **argv)
{
    int sum = (old_part ? old_part(1) : 0) + (new_part ? new_part(2) : 0);

#ifndef STATIC
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        void *part = library ? dlsym(library, "old_part") : NULL;

        if (!library || (!part && !(part = dlsym(library, "new_part"))))
            return 1;
        sum += ((int (*)(int))part)(4);
        dlclose(library);
    }
#endif
    printf("%d\n", sum);
    return 0;
}
