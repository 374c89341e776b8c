/* A seccomp filter can kill a process for a system call that the program itself never makes. */
#ifndef SLED_TOOLS_LIVE_SECCOMP_H
#define SLED_TOOLS_LIVE_SECCOMP_H

#include "live/tracee.h"

/* How many filters the thread that has most of them has. Once traced, every thread makes Sled's
   calls. */
long seccomp_most_filters(pid_t pid);

/* For a stopped thread. Returns NULL if no filter of the process can kill it for what attaching and
   tracing do; otherwise why it could, to be freed. */
char *seccomp_objection(const struct tracee *tracee, long most_filters);

#endif
