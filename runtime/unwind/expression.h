/* DWARF expressions, as far as signal frames, realigned frames and PLTs use them. */
#ifndef SLED_UNWIND_EXPRESSION_H
#define SLED_UNWIND_EXPRESSION_H

#include "arch/unwinding.h"

/* `*value` is what the stack first holds, and then the result. False if the expression needs a
   register that is not known, or an operation that is not understood. */
bool expression_evaluate(struct view *view, uintptr_t block, const struct register_file *registers,
                         uintptr_t *value);

#endif
