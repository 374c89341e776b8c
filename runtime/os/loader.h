/* The dynamic loader, which static programs lack. Call these with no lock held. */
#ifndef SLED_OS_LOADER_H
#define SLED_OS_LOADER_H

#include <link.h>
#include <stdbool.h>
#include <time.h>

typedef int clock_function(clockid_t clock, struct timespec *now);

/* NULL, with the cause in `*error`, if it does not load. */
void *loader_open(const char *path, const char **error);
void *loader_symbol(void *library, const char *name);

/* Describes the library that holds `address`, whichever namespace it is in. */
bool loader_find_anywhere(uintptr_t address, struct dl_phdr_info *info);

/* Passes an address inside each loaded module, of every namespace. Hold the loader's lock. */
void loader_visit_modules(void (*visit)(uintptr_t inside, void *argument), void *argument);

enum loader_watcher {
    WATCHER_OF_IMPORTS,
    WATCHER_OF_CANCELLERS,
    LOADER_WATCHERS,
};

/* From now on, passes `starts` an address inside each library as it is initialised, once it has
   been relocated and before its constructors run. One in another namespace goes unnoticed. */
void loader_watch_modules(enum loader_watcher watcher, void (*starts)(uintptr_t inside));

/* After that: passes the first module of each namespace. This itself calls nothing of the loader's,
   but its lists must be kept from changing. */
void loader_visit_namespaces(void (*visit)(const struct link_map *first, void *argument),
                             void *argument);

/* Lets libraries that are loaded from now on find the runtime, though it was opened RTLD_LOCAL. */
void loader_show_runtime(void);

/* Whether this copy of the runtime is outside the program's own namespace, as when dlmopen loads a
   library that was linked with it. */
bool loader_is_secondary(void);

/* From such a copy: a function of the program's own copy, which is loaded if `load` says so. NULL
   if there is none. */
void *loader_primary_symbol(const char *name, bool load);

/* libc's own function, past whatever wraps it; or NULL. */
void *loader_libc_symbol(const char *name);

/* The whole pages that hold the runtime's zero-initialised variables, and none of the program's. */
void loader_own_variables(uintptr_t *low, uintptr_t *high);

/* The kernel's clock_gettime, which uses only general registers; NULL if not found. */
clock_function *loader_vdso_clock(void);

#endif
