/* When a thread can be borrowed to start another. pthread_create takes the allocator's lock and two
   of libc's, so the thread must hold none of them, and no other thread may be sitting on one. Only
   stacks can tell. */
#ifndef SLED_TOOLS_LIVE_HAZARDS_H
#define SLED_TOOLS_LIVE_HAZARDS_H

#include "live/exports.h"
#include "live/unwind.h"

enum hazard {
    HAZARD_NONE,
    HAZARD_LIBC,
    HAZARD_RUNTIME,
    HAZARD_UNWINDING,
    HAZARD_STACK_SPACE,
    HAZARD_SYSTEM_CALL,
    HAZARD_SIGNAL_HANDLER,
    HAZARD_ALLOCATOR,
    HAZARD_LOADER,
    HAZARD_SUSPENDED,
    HAZARDS,
};

/* The code in which a thread is not to be trusted. */
struct hazards {
    const struct loaded *loaded;
    const struct loaded_module *libc;
    const struct loaded_module *loader;
    const struct loaded_module *allocator; /* the module whose malloc the process uses */
    code_ranges allocating;
    code_ranges harmless;      /* functions of libc that hold no lock */
    code_ranges wrappers;      /* the runtime's, of imported functions */
    bool is_allocator_unknown; /* it is none of those that are known to be safe for threads */
    uint64_t loader_state;     /* the address of its struct r_debug */
};

/* After loaded_open_files. `libc` or `loader` is NULL if the process has none. */
void hazards_find(struct hazards *hazards, const struct loaded *loaded);
void hazards_free(struct hazards *hazards);

/* For the thread that is to be borrowed, which is stopped. With `trusts_rest`, what could not be
 * unwound is no hazard. */
enum hazard hazard_of_borrowing(const struct hazards *hazards, const struct machine_stack *stack,
                                const struct cpu_syscall *call, bool trusts_rest);

/* For any thread that is asleep: whether it keeps a lock from others meanwhile. */
enum hazard hazard_of_sleeper(const struct hazards *hazards, const struct machine_stack *stack,
                              const struct cpu_syscall *call);

/* Ends "a thread was…". */
const char *hazard_text(enum hazard hazard);

#endif
