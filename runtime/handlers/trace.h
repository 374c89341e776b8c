/* mode=trace: every call, to a file. */
#ifndef SLED_HANDLERS_TRACE_H
#define SLED_HANDLERS_TRACE_H

#include "arch/context.h"
#include "core/session.h"

extern const struct handler trace_handler;

/* The target's fast paths, one for each clock, and what they call when anything is unusual. */
extern const struct trampolines trace_counter_trampolines;
extern const struct trampolines trace_monotonic_trampolines;
void trace_slow_path(struct hit *hit);

#endif
