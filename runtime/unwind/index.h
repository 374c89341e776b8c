/* Finds the entry of .eh_frame that may describe an address, without the loader or its lock. */
#ifndef SLED_UNWIND_INDEX_H
#define SLED_UNWIND_INDEX_H

#include "os/view.h"

/* The address of the last entry that starts at or before `pc` in its module, or 0. */
uintptr_t index_find_entry(struct view *view, uintptr_t pc);

#endif
