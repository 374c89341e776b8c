/* Opens each library named, calls its `run`, and closes it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);

        if (!library) {
            puts(dlerror());
            return 1;
        }
        printf("%d\n", ((int (*)(void))dlsym(library, "run"))());
        dlclose(library);
    }
    return 0;
}
