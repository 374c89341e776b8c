/* A program that looks at, or changes, its own memory and environment; or is looked at by a
   checker. The first argument names the scenario. */
#include "traced.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <sled/sled.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct region {
    unsigned long low;
    unsigned long high;
    char rights[5];
    unsigned long inode;
    char rest[512];
};

static jmp_buf escape;

TRACED int leaf(int value)
{
    return value + 1;
}

TRACED void leap(void)
{
    longjmp(escape, 1);
}

static int next_region(FILE *maps, struct region *region)
{
    char line[1024];

    *region = (struct region){0};
    /* NOLINTNEXTLINE(cert-err34-c): the kernel's numbers are sound */
    return fgets(line, sizeof line, maps) &&
           sscanf(line, "%lx-%lx %4s %*s %*s %lu %511s", &region->low, &region->high,
                  region->rights, &region->inode, region->rest) >= 4;
}

static struct region region_at(unsigned long address)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    struct region region;

    while (next_region(maps, &region) && region.high <= address)
        continue;
    fclose(maps);
    return region;
}

TRACED void invert(volatile unsigned long *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = ~words[i];
    NOT_A_TAIL_CALL();
}

/* As a server's crash report does, to find bad RAM. */
static void test_memory(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    struct region regions[256];
    int count = 0;

    while (count < 256 && next_region(maps, &regions[count]))
        count += !regions[count].inode && strncmp(regions[count].rights, "rw", 2) == 0 &&
                 !strstr(regions[count].rest, "stack");
    for (int i = 0; i < count; i++) {
        const size_t words = (regions[i].high - regions[i].low) / sizeof(long);

        invert((unsigned long *)regions[i].low, words);
        /* Enough to fill several buffers. */
        for (int call = 0; call < 20000; call++)
            leaf(call);
        invert((unsigned long *)regions[i].low, words);
    }
    printf("%d\n", count * 20000);
}

static void *work(void *unused)
{
    for (int i = 0; i < 1000; i++)
        leaf(i);
    if (!setjmp(escape))
        leap();
    leaf(0);
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}

static void fork_with_threads(void)
{
    int status = 0;

    if (fork() == 0) {
        run_thread();
        exit(0);
    }
    wait(&status);
    for (int i = 0; i < 3; i++)
        run_thread();
    printf("child %d\n", status);
}

static void protect_own_code(void)
{
    const unsigned long size = (unsigned long)getpagesize();
    const unsigned long page = (unsigned long)leaf & -size;

    for (int extra = PROT_WRITE; extra >= 0; extra -= PROT_WRITE) {
        mprotect((void *)page, size, PROT_READ | PROT_EXEC | extra);
        sled_start("output=trace.sled quiet=1 only=leaf,leap");
        printf("%s ", region_at(page).rights);
        leaf(0);
        sled_stop();
        printf("%s ", region_at(page).rights);
    }
}

static void start_twice(void)
{
    sled_start("output=trace.sled quiet=1");

    const int result = sled_start("mode=trace children=none control=1 verbose=1");

    printf("%d %d %s ", result, errno == EBUSY, getenv("SLED_OPTIONS"));
    sled_stop();
    printf("%d ", sled_start("output=absent/x children=none control=1 mode=trace"));
    printf("%s\n", getenv("SLED_OPTIONS"));
    fflush(stdout);
    system("ls /proc/$PPID/task | wc -l"); /* NOLINT(cert-env33-c) */
}

static void wait_for_input(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
    leaf(0);
    puts(getenv("SLED_OPTIONS"));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"memory", test_memory},
                     {"fork", fork_with_threads},
                     {"protect", protect_own_code},
                     {"twice", start_twice},
                     {"wait", wait_for_input}};

    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(words[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return 0;
}
