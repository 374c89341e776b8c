/* Finds whether a loaded executable or library has sleds, from its memory alone: for the runtime,
   when it arrives after the module, and for tools that look into a process. */
#ifndef SLED_COMMON_ABI_MODULE_SEARCH_H
#define SLED_COMMON_ABI_MODULE_SEARCH_H

#include "common/abi/module.h"

#include <link.h>

struct sled_module_image {
    const ElfW(Phdr) * segments;
    size_t segment_count;
    uint64_t bias;
    /* It is asked only for bytes of the module's own segments. */
    bool (*read)(const void *source, uint64_t address, void *bytes, size_t size);
    const void *source;
};

struct sled_found_module {
    uint64_t descriptor;
    uint64_t link;      /* its struct sled_module_link */
    bool is_whole_link; /* false for release 0.1.0, which has only `entry` */
};

bool sled_module_search(const struct sled_module_image *image, struct sled_found_module *found);

#endif
