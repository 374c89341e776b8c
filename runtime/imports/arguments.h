/* How much of the stack can hold a call's arguments. Their number is not known, but they lie within
   the caller's frame, below the registers that it has saved; and .eh_frame says where those are. */
#ifndef SLED_IMPORTS_ARGUMENTS_H
#define SLED_IMPORTS_ARGUMENTS_H

#include "arch/context.h"

/* From any wrapper: how many bytes to copy, from the caller's stack pointer up. Negative if there
   is no telling, or if the stack may lack the room. */
intptr_t arguments_extent(const struct hit *entry, uintptr_t frame_pointer);

/* A library has been loaded, perhaps where another was. */
void arguments_forget(void);

#endif
