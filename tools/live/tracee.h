/* One thread of another process, held by ptrace, in such a way that it cannot tell afterwards.

   A stop makes some system calls fail with EINTR and cuts others short; both are put right here. No
   stop is ever reaped, so if this process dies the kernel still delivers a signal that was on its
   way. Use these only inside shield_run, and on one thread at a time. */
#ifndef SLED_TOOLS_LIVE_TRACEE_H
#define SLED_TOOLS_LIVE_TRACEE_H

#include "live/cpu.h"

struct tracee {
    const struct memory_map *memory;
    pid_t thread;
    int signal;                     /* that it was about to receive */
    struct cpu_registers registers; /* as it was stopped */
    bool is_steerable;              /* it is stopped where any registers may be given to it */
};

/* What a signal frame holds besides the registers. */
struct tracee_rest {
    uint64_t signal_mask;
    struct cpu_extras extras;
};

enum tracee_event {
    TRACEE_STOPPED, /* on request */
    TRACEE_SYSCALL, /* at the entry or exit of one */
    TRACEE_SIGNAL,
    TRACEE_SUSPENDED, /* by SIGSTOP or the like, with its whole process */
    TRACEE_GONE,
    TRACEE_LATE, /* it is still running, or cannot be woken */
};

/* What /proc says of a thread, without disturbing it. */
struct thread_sight {
    char state;      /* as ps shows it; 0 if it has gone */
    bool is_blocked; /* the rest is known */
    struct cpu_syscall call;
    uint64_t sp;
    uint64_t pc;
};

struct thread_sight thread_look(pid_t thread);

/* Whether a stop could show: the thread is in a call that would return early with part of its work
   done, or that cannot be woken at all. */
bool thread_minds_stop(const struct thread_sight *sight);

/* Returns 0, and then tracee_release must follow; or ptrace's error number, ESRCH if the thread has
   gone, or ETIMEDOUT if it cannot be woken, after which no other thread may be stopped. */
int tracee_stop(struct tracee *tracee, const struct memory_map *memory, pid_t thread);
void tracee_release(struct tracee *tracee);

/* False if its stack has no space for such a frame and a call. */
bool tracee_read_rest(const struct tracee *tracee, struct tracee_rest *rest);

/* Lets it run, to its next system call's entry or exit if `to_syscall`. */
void tracee_resume(struct tracee *tracee, bool to_syscall);
void tracee_interrupt(const struct tracee *tracee);

/* `deadline` is as monotonic_ns, or 0 for none. */
enum tracee_event tracee_wait(struct tracee *tracee, uint64_t deadline);

#endif
