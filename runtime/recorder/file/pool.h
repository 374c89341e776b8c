/* Space in the trace file that threads write through a mapping, so that it survives a kill. Call
   with signals blocked. */
#ifndef SLED_RECORDER_FILE_POOL_H
#define SLED_RECORDER_FILE_POOL_H

#include "common/abi/trace.h"

/* Under LOCK_WRITER, as a trace begins: forgets the last one's buffers. */
void pool_reset(void);

/* Maps an empty BUFFER chunk of `size` bytes, a power of two, over `window`, which must be
   anonymous zeros. Returns its offset in the file, or 0. */
uint64_t pool_take(struct sled_chunk *window, size_t size);
void pool_give_back(uint64_t offset, size_t size);

/* Adds `size` zero bytes to the file, a whole number of pages, and maps them; or returns NULL. */
void *pool_add_region(size_t size, uint64_t *offset);
bool pool_map_over(void *window, size_t size, uint64_t offset);

#endif
