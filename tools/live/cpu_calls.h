/* What each processor supplies so that the recorder's calls can be read from outside. */
#ifndef SLED_TOOLS_LIVE_CPU_CALLS_H
#define SLED_TOOLS_LIVE_CPU_CALLS_H

#include <stdint.h>

/* How far below its caller's the stack pointer is at a function's entry. */
extern const unsigned cpu_call_push;

/* The counter that stamps events. */
uint64_t cpu_counter(void);

#endif
