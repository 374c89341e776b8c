/* The client of the JIT profiler that INTEL_JIT_PROFILER64 names. Call as ordinary code, with no
   lock held and under context_call_preserving, since the profiler is outside code. */
#ifndef SLED_JIT_PROFILER_H
#define SLED_JIT_PROFILER_H

#include "jit/methods.h"

/* Loads it, if that has not been tried. Returns whether it is Sled's own collector, which is told
   nothing: what it would record is recorded already. */
bool profiler_connect(void);

void profiler_load(uint32_t id, uint32_t parent, const struct code *code);
void profiler_unload(uint32_t id);

#endif
