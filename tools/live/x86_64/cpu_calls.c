/* x86-64's calls and clock. */
#include "live/cpu_calls.h"

const unsigned cpu_call_push = sizeof(uint64_t);

uint64_t cpu_counter(void)
{
    return __builtin_ia32_rdtsc();
}
