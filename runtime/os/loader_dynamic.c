/* The loader of a dynamically linked program. Failures leave no error for its dlerror to find. */
#include "os/loader.h"

#include "os/system.h"
#include "common/abi/module.h"
#include "common/text/text.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define LIBC "libc.so.6"

/* glibc 2.35 added the link to the next namespace, as version 2. */
struct namespace
{
    struct r_debug own;
    const struct namespace *next;
};

static const struct namespace *first_namespace;
static void (*watchers[LOADER_WATCHERS])(uintptr_t inside);

/* Call before what may fail. A wrapper of these may call dlsym at its first use, and must not do so
   while glibc is freeing the text of a failure: dlsym would free it again. */
static void wake_allocator(void)
{
    void *volatile block = malloc(1);

    free(block);
}

/* A lookup that succeeds does this, and unlike dlerror allocates nothing. */
static void forget_failure(void)
{
    (void)!dlsym(RTLD_DEFAULT, "free");
}

void *loader_open(const char *path, const char **error)
{
    static char cause[512];

    wake_allocator();

    /* Imports that are bound can be redirected under running threads. But a collector may name
       functions that exist only under its profiler. */
    void *library = dlopen(path, RTLD_NOW);

    if (!library) {
        forget_failure();
        library = dlopen(path, RTLD_LAZY);
    }
    if (!library) {
        struct text text = text_in(cause, sizeof cause);

        text_format(&text, "%s", dlerror());
        forget_failure();
        *error = cause;
    }
    return library;
}

void *loader_symbol(void *library, const char *name)
{
    wake_allocator();

    void *symbol = dlsym(library, name);

    if (!symbol)
        forget_failure();
    return symbol;
}

bool loader_find_anywhere(uintptr_t address, struct dl_phdr_info *info)
{
    const struct link_map *map = NULL;
    Dl_info found;

    if (!dladdr1((const void *)address, &found, (void **)&map, RTLD_DL_LINKMAP))
        return false;

    const ElfW(Ehdr) *header = found.dli_fbase;

    if (!system_readable((uintptr_t)header) || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;

    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((uintptr_t)header + header->e_phoff);

    *info = (struct dl_phdr_info){.dlpi_addr = map->l_addr,
                                  .dlpi_name = map->l_name,
                                  .dlpi_phdr = segments,
                                  .dlpi_phnum = header->e_phnum};
    return system_readable((uintptr_t)(segments + header->e_phnum) - 1);
}

static const struct namespace *next_namespace(const struct namespace *namespace)
{
    return namespace->own.r_version >= 2 ? namespace->next : NULL;
}

void loader_visit_modules(void (*visit)(uintptr_t inside, void *argument), void *argument)
{
    for (const struct namespace *at = dlsym(RTLD_DEFAULT, "_r_debug"); at; at = next_namespace(at))
        for (const struct link_map *map = at->own.r_map; map; map = map->l_next)
            visit((uintptr_t)map->l_ld, argument);
}

/* The start-up code that GCC links into every module calls this, if anything defines it. Its
   version is not the default, so that no program comes to depend on it. */
__attribute__((visibility("default"))) void module_starts(void);
__asm__(".symver module_starts, __gmon_start__@SLED_1");

void module_starts(void)
{
    for (size_t i = 0; i < LOADER_WATCHERS; i++) {
        void (*const starts)(uintptr_t) = __atomic_load_n(&watchers[i], __ATOMIC_ACQUIRE);

        if (starts)
            starts((uintptr_t)__builtin_return_address(0));
    }
}

void loader_watch_modules(enum loader_watcher watcher, void (*starts)(uintptr_t inside))
{
    first_namespace = dlsym(RTLD_DEFAULT, "_r_debug");
    __atomic_store_n(&watchers[watcher], starts, __ATOMIC_RELEASE);
}

void loader_visit_namespaces(void (*visit)(const struct link_map *first, void *argument),
                             void *argument)
{
    for (const struct namespace *at = first_namespace; at; at = next_namespace(at))
        visit(at->own.r_map, argument);
}

void loader_show_runtime(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);

    if (!program || dlsym(program, SLED_MODULE_ENTRY_NAME))
        return;
    dlopen(SLED_RUNTIME_SONAME, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    forget_failure();
}

/* The program's own namespace starts with the executable, which has no name. */
static int first_has_name(struct dl_phdr_info *info, size_t size, void *answer)
{
    (void)size;
    *(bool *)answer = *info->dlpi_name != '\0';
    return 1;
}

bool loader_is_secondary(void)
{
    bool secondary = false;

    dl_iterate_phdr(first_has_name, &secondary);
    return secondary;
}

void *loader_primary_symbol(const char *name, bool load)
{
    void *runtime = NULL;
    Dl_info own;

    /* An auditing library starts before the program has its libc. */
    if (dlmopen(LM_ID_BASE, LIBC, RTLD_LAZY | RTLD_NOLOAD)) {
        runtime = dlmopen(LM_ID_BASE, SLED_RUNTIME_SONAME, RTLD_NOW | RTLD_NOLOAD);
        if (!runtime && load && dladdr((const void *)loader_primary_symbol, &own))
            runtime = dlmopen(LM_ID_BASE, own.dli_fname, RTLD_NOW | RTLD_GLOBAL);
    }
    if (runtime)
        return loader_symbol(runtime, name);
    forget_failure();
    return NULL;
}

void *loader_libc_symbol(const char *name)
{
    /* Before glibc 2.34, threads had a library of their own, which needs libc. */
    void *libc = dlopen("libpthread.so.0", RTLD_LAZY | RTLD_NOLOAD);

    if (!libc)
        libc = dlopen(LIBC, RTLD_LAZY | RTLD_NOLOAD);
    return libc ? loader_symbol(libc, name) : NULL;
}

void loader_own_variables(uintptr_t *low, uintptr_t *high)
{
    extern const char start[] __asm__("__bss_start") __attribute__((visibility("hidden")));
    extern const char end[] __asm__("_end") __attribute__((visibility("hidden")));

    *low = round_up((uintptr_t)start, page_size);
    *high = round_up((uintptr_t)end, page_size);
}

clock_function *loader_vdso_clock(void)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);

    if (!vdso) {
        forget_failure();
        return NULL;
    }

    /* Every start comes here, so the program's allocator is left alone. */
    void *clock = dlsym(vdso, MACHINE_VDSO_CLOCK);

    if (!clock)
        forget_failure();
    return (clock_function *)clock;
}
