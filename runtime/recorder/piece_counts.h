/* Counts the pieces that have run at each address of a coroutine's frame, so that a reader can tell
   whether it has seen them all. Safe in a signal handler, and takes no lock. */
#ifndef SLED_RECORDER_PIECE_COUNTS_H
#define SLED_RECORDER_PIECE_COUNTS_H

#include "common/abi/portable.h"

/* Under LOCK_CONTROL, before the others are called. False if there is no memory. */
bool piece_counts_prepare(void);

/* Returns the new count. One that had to be forgotten starts again at random. */
uint32_t piece_counts_add(uintptr_t address);

/* The count, which is now among the first to be forgotten; SLED_PIECE_COUNTS if there is none. */
uint32_t piece_counts_end(uintptr_t address);

#endif
