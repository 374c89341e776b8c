/* The two functions that a JIT's client looks for in INTEL_JIT_PROFILER64. */
#include "jit/protocol.h"

SLED_API unsigned Initialize(void);
SLED_API unsigned NotifyEvent(unsigned event, void *data);

unsigned Initialize(void)
{
    return sled_private_jit_start();
}

unsigned NotifyEvent(unsigned event, void *data)
{
    return sled_private_jit_notify(event, data);
}
