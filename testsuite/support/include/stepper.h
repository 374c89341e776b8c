/* Runs the program one instruction at a time, from start_stepping() to stop_stepping(). */
#ifndef TESTSUITE_STEPPER_H
#define TESTSUITE_STEPPER_H

#include "traced.h"

#include <assert.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Called from a signal handler, before the instruction at `address`. Returns whether to go on.
   Stepping also ends at a system call, since the runtime's first one blocks signals, SIGTRAP too.
 */
static bool (*before_instruction)(uintptr_t address);
static volatile bool stepping;

#define stop_stepping() (stepping = false)

#ifdef __aarch64__
#include "stepper_aarch64.h"
#else
#include "stepper_x86_64.h"
#endif

/* A SIGUSR1 that `hook` raises arrives once it has returned, at the very instruction. */
UNTRACED static void step_with(bool (*hook)(uintptr_t address))
{
    static struct sigaction action;

    before_instruction = hook;
    action.sa_sigaction = on_trap;
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGTRAP, &action, NULL);
}

#endif
