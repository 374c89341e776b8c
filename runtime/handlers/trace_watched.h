/* The recorder's fast path for functions named in `slow` or `args`. */
#ifndef SLED_HANDLERS_TRACE_WATCHED_H
#define SLED_HANDLERS_TRACE_WATCHED_H

#include "arch/context.h"

/* False, having recorded nothing, if the hit needs the slow path. Signals need not be blocked. */
bool trace_watched_hit(const struct hit *hit);

#endif
