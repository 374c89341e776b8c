/* Reads glibc's locks, to tell what a futex is and who holds it. */
#ifndef SLED_TOOLS_LIVE_INSPECT_LOCKS_H
#define SLED_TOOLS_LIVE_INSPECT_LOCKS_H

#include "live/inspect/scene.h"

/* What the stack says of a thread's wait on a futex. */
struct futex_context {
    enum wait_kind kind; /* by the function's name; WAIT_FUTEX if that tells nothing */
    bool is_libc;        /* the C library chose to wait, and not a caller of `syscall` */
    bool is_nameless;    /* it may have, in a stripped static program */
    uint64_t caller_sp;  /* where the C library's frames end; 0 if that is not known */
};

struct lock {
    enum wait_kind kind;
    uint64_t address;
    bool is_timed;
    bool is_shared; /* other processes may take it */
    bool has_readers;
    pid_t holder; /* in the process's own namespace; 0 if it is not known */
};

/* Also for a wait that a stop has turned into restart_syscall. */
bool locks_is_futex(const struct cpu_syscall *call);

/* Whether the lock that a sleeping thread wants may be told only by its registers. */
bool locks_need_registers(const struct seen_thread *thread);

/* For a thread that waits on a futex: the lock as it is now. */
struct lock locks_read(const struct memory_map *memory, const struct seen_thread *thread,
                       const struct futex_context *context);

#endif
