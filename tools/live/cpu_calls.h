/* What each processor supplies so that a thread's open calls can be read from outside. */
#ifndef SLED_TOOLS_LIVE_CPU_CALLS_H
#define SLED_TOOLS_LIVE_CPU_CALLS_H

#include "live/cpu.h"

enum {
    CPU_LONGEST_CALL = 7,
};

/* How far below its caller's the stack pointer is at a function's entry. */
extern const unsigned cpu_call_push;

/* The counter that stamps events. */
uint64_t cpu_counter(void);

/* Whether the code that ends at `end` may end in a call. If that is direct, sets `*target`. */
bool cpu_ends_in_call(const unsigned char code[CPU_LONGEST_CALL], uint64_t end, uint64_t *target);

/* Those of a thread whose frame pointer is of the frame that has its return address at `slot`. */
struct cpu_registers cpu_registers_of_frame(uint64_t pc, uint64_t sp, uint64_t slot);

#endif
