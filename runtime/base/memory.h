/* Memory from mmap, since the program's malloc may be traced, locked or counting. Call with signals
   blocked. */
#ifndef SLED_BASE_MEMORY_H
#define SLED_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Zeroed and 16-byte aligned; NULL if there is none. */
void *memory_allocate(size_t size);
void memory_free(void *block, size_t size);
char *memory_copy_string(const char *text, size_t length);

/* Whole zeroed pages, which cost nothing until touched; NULL if there are none. */
void *memory_map(size_t size);
void memory_unmap(void *pages, size_t size);

/* Faults in writable pages that are all about to be written, at half the cost of touching them. */
void memory_prepare(uintptr_t low, uintptr_t high);

#endif
