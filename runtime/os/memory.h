/* Memory from mmap, since the program's malloc may be traced, locked or counting. Call with signals
   blocked. */
#ifndef SLED_OS_MEMORY_H
#define SLED_OS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For all of the runtime's anonymous memory, in place of PROT_READ | PROT_WRITE. Some programs test
   their RAM after a crash, by overwriting and restoring each anonymous mapping that /proc lists as
   "rw", and call traced functions as they do. Processors let a writable page be read, so where that
   holds this is PROT_WRITE alone, and such tests pass it by. */
extern int memory_protection;

void memory_init(void);

/* Gives memory_protection to the pages that hold these bytes. Not in a static program, whose
   variables lie among the runtime's. */
void memory_set_apart(uintptr_t low, uintptr_t high);

/* Whether that was done here. Such pages are never unmapped, but process_vm_readv refuses them. */
bool memory_is_apart(uintptr_t address);

/* Zeroed and 16-byte aligned; NULL if there is none. */
void *memory_allocate(size_t size);
void memory_free(void *block, size_t size);
char *memory_copy_string(const char *text, size_t length);

/* Whole zeroed pages, which cost nothing until touched; NULL if there are none. */
void *memory_map(size_t size);
void memory_unmap(void *pages, size_t size);

/* Faults in writable pages that are all about to be written, at half the cost of touching them. */
void memory_prepare(uintptr_t low, uintptr_t high);

/* For a loop that goes up through megabytes: the processor's own prefetching stops at each page. */
static inline void memory_read_ahead(const void *place)
{
    __builtin_prefetch((const void *)((uintptr_t)place + 2048));
}

#endif
