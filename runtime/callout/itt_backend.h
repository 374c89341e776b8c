/* mode=itt with an outside collector: each call is a task in the domain `sled`. */
#ifndef SLED_CALLOUT_ITT_BACKEND_H
#define SLED_CALLOUT_ITT_BACKEND_H

#include "arch/context.h"
#include "session/session.h"

extern const struct backend itt_backend;

/* As ordinary code, once the collector is connected and before the session starts. False, after a
   message, if it cannot take tasks. */
bool itt_backend_connect(void);

/* The collector's domain `sled`. */
extern __attribute__((visibility("hidden"))) struct itt_domain *calls_domain;

/* The target's trampolines, and what they call. */
extern const struct trampolines itt_trampolines;
void itt_on_entry(uintptr_t sp, uint32_t tag, uint32_t frame_size, uintptr_t return_address);
void itt_on_exit(uintptr_t sp, uint32_t tag);
void itt_on_landing(uintptr_t sp, uint32_t tag);

#endif
