/* The process as it was when the runtime was loaded. Servers later write titles over their
   arguments and environment, and give up their rights. */
#ifndef SLED_OS_ORIGIN_H
#define SLED_OS_ORIGIN_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct process_origin {
    char name[NAME_MAX + 1]; /* fit to be part of a file's name */
    char temporary_folder[PATH_MAX];
    char recorded_output[PATH_MAX]; /* see SLED_RECORDED_VARIABLE */
    size_t arguments_size;
    char arguments[16 << 10]; /* each with a NUL; cut if they are longer */
};

/* Safe from a sled, since nothing is patched before the first call. */
const struct process_origin *origin(void);

/* Whether the process has the right to change its user or root, and code that asks to. `importer`
   gets the load bias of the first module with such code. */
bool origin_may_drop_rights(uintptr_t *importer);

#endif
