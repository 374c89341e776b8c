/* The kernel keeps no note of how long epoll_wait has left, so after a stop it would wait for its
   whole timeout again, and frequent commands would starve an event loop's timers. The scheduler
   knows when the thread fell asleep, which gives the rest. */
#ifndef SLED_TOOLS_LIVE_TIMED_WAIT_H
#define SLED_TOOLS_LIVE_TIMED_WAIT_H

#include "live/cpu.h"

struct timed_wait {
    pid_t thread;
    uint64_t sleeps;    /* that the thread had begun */
    uint64_t waited_ms; /* at least; 0 if it is not known, or too little to matter */
};

/* Just before the thread is stopped, given the call that it was last seen in. */
struct timed_wait timed_wait_measure(pid_t thread, const struct cpu_syscall *call);

/* Once it is stopped: if it is still in that wait, takes the time off the call's timeout. */
void timed_wait_deduct(const struct timed_wait *wait, const struct memory_map *memory,
                       struct cpu_registers *registers);

#endif
