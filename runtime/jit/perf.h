/* Describes methods to Linux perf. Call under LOCK_CONTROL. A failure is reported once, and ends
   that file. */
#ifndef SLED_JIT_PERF_H
#define SLED_JIT_PERF_H

#include "jit/methods.h"

/* Writes a perf map, or else a jitdump, from now until the process ends. The living methods are
 * described at once. */
void perf_enable(bool is_map, bool in_forked_children);

/* Call it before the method is among the living, since a new file begins with those. */
void perf_load(const struct method *method);

/* The method's code has changed. */
void perf_update(const struct method *method);

#endif
