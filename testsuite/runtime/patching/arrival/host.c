/* Brings ./guest.so, or itself, into a process in the way that its first argument names. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int copy_in_memory(const char *path)
{
    const int copy = memfd_create("carried", 0);

    sendfile(copy, open(path, O_RDONLY), NULL, 1 << 30);
    return copy;
}

static void *open_descriptor(int file)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    return dlopen(path, RTLD_NOW);
}

static void *open_guest(const char *way)
{
    if (strcmp(way, "dlmopen") == 0)
        return dlmopen(LM_ID_NEWLM, "./guest.so", RTLD_NOW);
    if (strcmp(way, "memfd") == 0)
        return open_descriptor(copy_in_memory("guest.so"));
    if (strcmp(way, "descriptor") == 0)
        return open_descriptor(open("guest.so", O_RDONLY));
    return dlopen("./guest.so", RTLD_NOW);
}

/* WAY ROUNDS CALLS: each round opens the guest, calls it, and closes it. */
int main(int count, char **words)
{
    long sum = 0;

    if (count == 2) {
        const int self = strcmp(words[1], "exec-memfd") == 0 ? copy_in_memory(words[0])
                                                             : open(words[0], O_RDONLY);

        unlink(words[0]);
        return fexecve(self, (char *[]){"renamed", NULL}, environ);
    }
    for (long round = count > 3 ? strtol(words[2], NULL, 10) : 0; round > 0; round--) {
        void *guest = open_guest(words[1]);

        if (!guest)
            return puts(dlerror());

        int (*greet)(void) = (int (*)(void))dlsym(guest, "greet");

        for (long call = strtol(words[3], NULL, 10); call > 0; call--)
            sum += greet();
        dlclose(guest);
    }
    printf("%ld\n", sum);
    return dlerror() != NULL;
}
