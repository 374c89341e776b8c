/* Answers support/shell/served.bash. */
#include "library.h"
#include "traced.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static TRACED int handle(void)
{
    void *library = dlopen("../one.so", RTLD_LAZY);
    const int sum = ((int (*)(void))dlsym(library, "late"))() + lib_nested();

    return dlclose(library) + lib_add(sum, -2);
}

int main(void)
{
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        printf("%d\n", *line == 'p' ? getpid() : handle());
        if (fflush(stdout) != 0)
            return 1;
    }
    puts("goodbye");
    return 0;
}
