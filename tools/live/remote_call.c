/* Follows the thread from system call to system call, until it is about to return from the frame.
   No breakpoint is used, since one would kill the process if its tracer were gone. */
#include "live/remote_call.h"

#include <string.h>
#include <sys/ptrace.h>

#include "live/shield.h"
#include "util/clock.h"

#define PATIENCE_NS 1000000000U

enum {
    /* glibc's signal by which a thread that changes user waits for all others, holding a lock that
       pthread_create needs. */
    SIGNAL_TO_CHANGE_USER = 33,
};

static bool set_mask(const struct tracee *tracee, uint64_t mask)
{
    return ptrace(PTRACE_SETSIGMASK, tracee->thread, sizeof mask, &mask) == 0;
}

/* The registers go last: until then, the thread would still return through the frame. */
static bool restore(const struct borrowed_thread *borrowed)
{
    const struct tracee *tracee = borrowed->tracee;

    return cpu_set_extras(tracee->thread, &borrowed->rest.extras) &&
           set_mask(tracee, borrowed->rest.signal_mask) &&
           cpu_set(tracee->thread, &tracee->registers);
}

/* For a thread that is running, or stopped at a system call if `is_stopped`. It then stops where
   signals are delivered, and only there does the kernel restart a call. */
static enum tracee_event halt(struct tracee *tracee, bool is_stopped)
{
    enum tracee_event event;

    do {
        tracee_interrupt(tracee);
        if (is_stopped)
            tracee_resume(tracee, false);
        is_stopped = true;
    } while ((event = tracee_wait(tracee, 0)) == TRACEE_SYSCALL);
    return event;
}

static enum call_outcome come_back(struct borrowed_thread *borrowed,
                                   struct cpu_registers *registers, uint64_t frame)
{
    struct tracee *tracee = borrowed->tracee;

    cpu_skip_syscall(registers, borrowed->signal_return);
    cpu_set(tracee->thread, registers);

    const enum tracee_event event = halt(tracee, true);

    tracee->is_steerable = event == TRACEE_STOPPED;
    if (event == TRACEE_GONE || !restore(borrowed))
        return CALL_NO_THREAD;
    /* So that a later search for signal frames does not find this one. */
    memory_map_write(tracee->memory, frame, &(const uint64_t){0}, sizeof(uint64_t));
    return CALL_RETURNED;
}

static enum call_outcome give_up(struct borrowed_thread *borrowed)
{
    borrowed->tracee->is_steerable = false;
    if (halt(borrowed->tracee, false) == TRACEE_GONE)
        return CALL_NO_THREAD;
    return borrowed->may_drop && borrowed->may_drop(borrowed->context) && restore(borrowed)
               ? CALL_DROPPED
               : CALL_LEFT;
}

enum call_outcome remote_call(struct borrowed_thread *borrowed, uint64_t function,
                              const uint64_t arguments[CPU_ARGUMENTS], int64_t *result)
{
    struct tracee *tracee = borrowed->tracee;
    struct cpu_call call = {function, {0}, borrowed->signal_return, borrowed->rest.signal_mask};
    struct cpu_registers registers = tracee->registers;
    const uint64_t deadline = monotonic_ns() + PATIENCE_NS;

    memcpy(call.arguments, arguments, sizeof call.arguments);
    if (!tracee->is_steerable ||
        !cpu_prepare_call(tracee->memory, &call, &borrowed->rest.extras, &registers))
        return CALL_DROPPED;

    const uint64_t frame_sp = cpu_sp(&registers);

    if (!cpu_set(tracee->thread, &registers))
        return CALL_NO_THREAD;
    set_mask(tracee, ~((uint64_t)1 << (SIGNAL_TO_CHANGE_USER - 1)));
    for (;;) {
        tracee_resume(tracee, true);

        const enum tracee_event event = tracee_wait(tracee, deadline);

        if (event == TRACEE_LATE)
            return give_up(borrowed);
        if (event == TRACEE_SUSPENDED)
            return CALL_LEFT;
        if (event == TRACEE_GONE || !cpu_get(tracee->thread, &registers))
            return CALL_NO_THREAD;
        if (event != TRACEE_SYSCALL)
            continue;
        /* A handler's return is from further down. */
        if (cpu_pc(&registers) == borrowed->signal_return + cpu_signal_return_size &&
            cpu_sp(&registers) >= frame_sp)
            return come_back(borrowed, &registers, frame_sp);
        *result = cpu_syscall_of(&registers).result;
    }
}
