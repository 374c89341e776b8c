/* Takes the thread-specific keys that need no allocation before loading ./library.so, and counts
   what its threads' first traced calls allocate. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");

static __thread int watching;
static int allocations;

void *calloc(size_t count, size_t size)
{
    allocations += watching;
    return libc_calloc(count, size);
}

static void *call(void *run)
{
    watching = 1;
    ((int (*)(void))run)();
    watching = 0;
    return NULL;
}

static int count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int lines = 0;

    for (int c; (c = getc(maps)) != EOF;)
        lines += c == '\n';
    fclose(maps);
    return lines;
}

int main(void)
{
    pthread_key_t key;
    pthread_t thread;

    for (int i = 0; i < 40; i++)
        pthread_key_create(&key, NULL);

    void *run = dlsym(dlopen("./library.so", RTLD_NOW), "run");
    const int before = count_mappings();

    for (int i = 0; i < 300; i++) {
        pthread_create(&thread, NULL, call, run);
        pthread_join(thread, NULL);
    }
    printf("%d allocations, %s\n", allocations,
           count_mappings() - before < 50 ? "freed" : "leaked");
    return 0;
}
