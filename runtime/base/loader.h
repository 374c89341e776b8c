/* The dynamic loader, which static programs lack. Call these with no lock held. */
#ifndef SLED_BASE_LOADER_H
#define SLED_BASE_LOADER_H

#include <stdbool.h>
#include <time.h>

typedef int clock_function(clockid_t clock, struct timespec *now);

/* NULL, with the cause in `*error`, if it does not load. */
void *loader_open(const char *path, const char **error);
void *loader_symbol(void *library, const char *name);

/* Whether the library's dynamic symbols mention `name`. */
bool loader_mentions(void *library, const char *name);

/* The kernel's clock_gettime, which uses only general registers; NULL if not found. */
clock_function *loader_vdso_clock(void);

#endif
