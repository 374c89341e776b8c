/* Put ahead of the runtime's own machine.h, this makes its system calls fail as failing.c says. */
#ifndef TESTSUITE_FAILING_MACHINE_H
#define TESTSUITE_FAILING_MACHINE_H

#define machine_syscall unfailing_syscall
#include_next "machine.h"
#undef machine_syscall

long machine_syscall(long number, long a, long b, long c, long d, long e, long f);

#endif
