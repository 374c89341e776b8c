/* Debug sections that are compressed with zstd, which libelf reads only from 0.189, and then only
   if it was built to. */
#ifndef SLED_TOOLS_DEBUG_ZSTD_H
#define SLED_TOOLS_DEBUG_ZSTD_H

#include "util/xalloc.h"

#include <libelf.h>
#include <stdbool.h>

/* The expanded sections, which must outlive their Elf. A zeroed one is empty. */
struct debug_expansion {
    ARRAY(void *) buffers;
};

/* Whether .debug_info is compressed, in whatever way. */
bool debug_is_compressed(Elf *elf);

/* Makes such sections read as if they had never been compressed. False if one is damaged. */
bool debug_expand_zstd(Elf *elf, struct debug_expansion *expansion);
void debug_expansion_free(struct debug_expansion *expansion);

#endif
