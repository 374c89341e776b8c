/* Calls go to a handler of the program's own. */
#ifndef SLED_HANDLERS_USER_H
#define SLED_HANDLERS_USER_H

#include "arch/context.h"
#include "core/session.h"
#include "sled/sled.h"

/* The session's options carry the function and its data. */
extern const struct handler user_handler;

/* The target's trampolines, and what they call. */
extern const struct trampolines user_trampolines;
void user_on_sled(struct hit *hit);
void user_on_fields(uintptr_t sp, uint32_t tag, uint32_t gap, uintptr_t return_address);

#endif
