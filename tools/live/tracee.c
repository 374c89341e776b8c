/* Stops and releases threads, and undoes what a stop does to a system call. */
#include "live/tracee.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "live/process.h"
#include "live/shield.h"
#include "live/timed_wait.h"
#include "util/clock.h"

#define WAKING_NS 1000000000U

enum {
    /* For pthread_create, an allocator's first call on a thread, and lazy binding in either. */
    CALL_STACK_SIZE = 24 << 10,
};

struct thread_sight thread_look(pid_t thread)
{
    struct thread_sight sight = {.state = process_state(thread), .call.number = -1};
    FILE *file = process_open_entry(thread, "syscall");
    char line[256], *at = line;

    /* NUMBER, six arguments unless that is -1, SP and PC; or "running". */
    if (file && fgets(line, sizeof line, file) && *line != 'r') {
        sight.call.number = strtol(line, &at, 10);
        for (size_t i = 0; sight.call.number >= 0 && i < CPU_ARGUMENTS; i++)
            sight.call.arguments[i] = strtoull(at, &at, 16);
        sight.sp = strtoull(at, &at, 16);
        sight.pc = strtoull(at, &at, 16);
        sight.is_blocked = sight.pc != 0;
    }
    if (file)
        fclose(file);
    return sight;
}

static bool may_end_short(const struct cpu_syscall *call)
{
    switch (call->number) {
    case SYS_recvfrom:
        return call->arguments[3] & MSG_WAITALL;
    case SYS_recvmsg:
        return call->arguments[2] & MSG_WAITALL;
    case SYS_write:
    case SYS_writev:
    case SYS_pwritev2:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_recvmmsg:
    case SYS_sendfile:
    case SYS_splice:
    case SYS_vmsplice:
    case SYS_tee:
    case SYS_io_uring_enter:
    case SYS_ioctl:
    case SYS_close:
        return true;
    default:
        return false;
    }
}

bool thread_minds_stop(const struct thread_sight *sight)
{
    return (sight->state != 'R' && sight->state != 'S') || may_end_short(&sight->call);
}

static enum tracee_event classify(struct tracee *tracee, const siginfo_t *report)
{
    const int signal = report->si_status & UCHAR_MAX;

    if (report->si_code != CLD_TRAPPED && report->si_code != CLD_STOPPED) {
        waitpid(report->si_pid, NULL, __WALL);
        return TRACEE_GONE;
    }
    /* A thread that runs another program takes its process's id. */
    tracee->thread = report->si_pid;
    if (report->si_status >> CHAR_BIT == PTRACE_EVENT_STOP)
        return signal == SIGTRAP ? TRACEE_STOPPED : TRACEE_SUSPENDED;
    if (signal == (SIGTRAP | 0x80))
        return TRACEE_SYSCALL;
    tracee->signal = signal;
    return TRACEE_SIGNAL;
}

enum tracee_event tracee_wait(struct tracee *tracee, uint64_t deadline)
{
    for (;;) {
        siginfo_t report = {0};

        if (waitid(P_ALL, 0, &report, WSTOPPED | WEXITED | WNOWAIT | WNOHANG | __WALL) != 0)
            return TRACEE_GONE;
        if (report.si_pid)
            return classify(tracee, &report);
        if (deadline && monotonic_ns() >= deadline)
            return TRACEE_LATE;
        shield_await_child(deadline);
    }
}

void tracee_resume(struct tracee *tracee, bool to_syscall)
{
    ptrace(to_syscall ? PTRACE_SYSCALL : PTRACE_CONT, tracee->thread, NULL, (long)tracee->signal);
    tracee->signal = 0;
}

void tracee_interrupt(const struct tracee *tracee)
{
    ptrace(PTRACE_INTERRUPT, tracee->thread, NULL, NULL);
}

void tracee_release(struct tracee *tracee)
{
    /* It fails only for a thread that has been killed, which must then be reaped. */
    if (ptrace(PTRACE_DETACH, tracee->thread, NULL, (long)tracee->signal) != 0)
        tracee_wait(tracee, monotonic_ns() + WAKING_NS);
    shield_hurry(false);
}

bool tracee_read_rest(const struct tracee *tracee, struct tracee_rest *rest)
{
    const uint64_t sp = cpu_sp(&tracee->registers);
    const struct mapping *stack = memory_map_find(tracee->memory, sp);

    return stack && cpu_get_extras(tracee->thread, &rest->extras) &&
           sp - stack->low >= cpu_call_frame_size(&rest->extras) + CALL_STACK_SIZE &&
           ptrace(PTRACE_GETSIGMASK, tracee->thread, sizeof rest->signal_mask,
                  &rest->signal_mask) == 0;
}

/* The pieces of memory that a call transfers; 0 if it is not one whose rest can be done. */
static size_t pieces_of(const struct tracee *tracee, const struct cpu_syscall *call,
                        struct iovec pieces[IOV_MAX])
{
    struct msghdr message = {.msg_iov = (struct iovec *)call->arguments[1],
                             .msg_iovlen = call->arguments[2]};

    if (call->number == SYS_write || call->number == SYS_sendto || call->number == SYS_recvfrom) {
        pieces[0] = (struct iovec){(void *)call->arguments[1], call->arguments[2]};
        return 1;
    }
    if (call->number != SYS_writev &&
        !((call->number == SYS_sendmsg || call->number == SYS_recvmsg) &&
          memory_map_read(tracee->memory, call->arguments[1], &message, sizeof message)))
        return 0;
    return message.msg_iovlen <= IOV_MAX &&
                   memory_map_read(tracee->memory, (uintptr_t)message.msg_iov, pieces,
                                   message.msg_iovlen * sizeof *pieces)
               ? message.msg_iovlen
               : 0;
}

static struct cpu_syscall call_for_piece(const struct cpu_syscall *call, uint64_t start,
                                         size_t size)
{
    const bool has_message = call->number == SYS_sendmsg || call->number == SYS_recvmsg;
    const long number = call->number == SYS_write || call->number == SYS_writev       ? SYS_write
                        : call->number == SYS_recvfrom || call->number == SYS_recvmsg ? SYS_recvfrom
                                                                                      : SYS_sendto;

    return (struct cpu_syscall){
        number, {call->arguments[0], start, size, call->arguments[has_message ? 2 : 3]}, 0};
}

/* Puts cpu_add_transfer in the padding after the code that `pc` is in; 0 if there is none. */
static uint64_t place_transfer_code(const struct memory_map *memory, uint64_t pc)
{
    static const unsigned char blank[4 * CPU_TRANSFER_SIZE];
    const struct mapping *code = memory_map_find(memory, pc);
    unsigned char end[sizeof blank];
    const size_t margin = sizeof end - CPU_TRANSFER_SIZE;

    return code && memory_map_read(memory, code->high - sizeof end, end, sizeof end) &&
                   (memcmp(end, blank, sizeof end) == 0 ||
                    memcmp(end + margin, cpu_add_transfer, CPU_TRANSFER_SIZE) == 0) &&
                   memory_map_write(memory, code->high - CPU_TRANSFER_SIZE, cpu_add_transfer,
                                    CPU_TRANSFER_SIZE)
               ? code->high - CPU_TRANSFER_SIZE
               : 0;
}

/* Should this process die meanwhile, the thread must not take the next call's result for its own.
   So that call is made from elsewhere, and returns to a signal frame that holds what is `done`. */
static void arrange_way_back(const struct tracee *tracee, uint64_t done,
                             struct cpu_registers *registers)
{
    const uint64_t pc = cpu_pc(registers);
    struct cpu_call call = {.signal_return = memory_map_search(
                                tracee->memory, pc, cpu_signal_return, cpu_signal_return_size)};
    const uint64_t code = call.signal_return ? place_transfer_code(tracee->memory, pc) : 0;
    struct cpu_registers changed = *registers;
    struct tracee_rest rest;

    if (!code || !tracee_read_rest(tracee, &rest))
        return;
    call.function = code + cpu_syscall_size;
    call.signal_mask = rest.signal_mask;
    cpu_set_result(&changed, (int64_t)done);
    if (cpu_prepare_call(tracee->memory, &call, &rest.extras, &changed))
        *registers = changed;
}

/* Has the thread transfer one more piece, however long that takes. A signal ends it as it would
   have ended the thread's own call. */
static int64_t make_call(struct tracee *tracee, const struct cpu_syscall *call, uint64_t done)
{
    struct cpu_registers registers = tracee->registers;

    arrange_way_back(tracee, done, &registers);
    cpu_repeat_syscall(&registers, call);
    cpu_set(tracee->thread, &registers);
    for (int stop = 0; stop < 2; stop++) {
        tracee_resume(tracee, true);
        if (tracee_wait(tracee, 0) != TRACEE_SYSCALL)
            return 0;
    }
    return cpu_get(tracee->thread, &registers) ? cpu_syscall_of(&registers).result : 0;
}

/* Only there does a call wait for the rest, and end early when it is woken. */
static bool is_stream(pid_t thread, uint64_t descriptor)
{
    char *path = xalloc_format("/proc/%d/fd/%d", thread, (int)descriptor);
    struct stat status;
    const bool is =
        stat(path, &status) == 0 &&
        (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode));

    free(path);
    return is;
}

/* A thread that was running may have been in the middle of a transfer that blocks. */
static void finish_transfer(struct tracee *tracee, const struct cpu_syscall *call)
{
    struct iovec pieces[IOV_MAX];
    const size_t count = pieces_of(tracee, call, pieces);
    uint64_t done = (uint64_t)call->result, end = 0;

    if (!is_stream(tracee->thread, call->arguments[0]) ||
        (call->number == SYS_recvfrom && call->arguments[3] & MSG_PEEK))
        return;
    for (size_t i = 0; i < count && done >= end; i++) {
        end += pieces[i].iov_len;
        if (done >= end)
            continue;

        const struct cpu_syscall rest = call_for_piece(
            call, (uintptr_t)pieces[i].iov_base + pieces[i].iov_len - (end - done), end - done);
        const int64_t result = make_call(tracee, &rest, done);

        done += result > 0 ? (uint64_t)result : 0;
        tracee->is_steerable = false;
    }
    cpu_set_result(&tracee->registers, (int64_t)done);
    cpu_set(tracee->thread, &tracee->registers);
}

static void undo_interruption(struct tracee *tracee, enum tracee_event event,
                              const struct timed_wait *wait)
{
    const struct cpu_syscall call = cpu_syscall_of(&tracee->registers);

    /* The kernel then starts the call again, unless a signal's handler runs first. */
    if (call.number >= 0 && call.number != SYS_close && call.result == -EINTR) {
        cpu_set_result(&tracee->registers, RESTART_UNLESS_HANDLED);
        timed_wait_deduct(wait, tracee->memory, &tracee->registers);
        cpu_set(tracee->thread, &tracee->registers);
    } else if (event == TRACEE_STOPPED && call.result > 0 && may_end_short(&call)) {
        finish_transfer(tracee, &call);
    }
}

int tracee_stop(struct tracee *tracee, const struct memory_map *memory, pid_t thread)
{
    const struct thread_sight sight = thread_look(thread);
    const struct timed_wait wait = timed_wait_measure(thread, &sight.call);

    *tracee = (struct tracee){.memory = memory, .thread = thread};
    if (ptrace(PTRACE_SEIZE, thread, NULL, PTRACE_O_TRACESYSGOOD) != 0)
        return errno;
    shield_hurry(true);
    tracee_interrupt(tracee);

    const enum tracee_event event = tracee_wait(tracee, monotonic_ns() + WAKING_NS);

    if (event == TRACEE_GONE || event == TRACEE_LATE)
        return event == TRACEE_GONE ? ESRCH : ETIMEDOUT;
    if (!cpu_get(tracee->thread, &tracee->registers)) {
        tracee_release(tracee);
        return ESRCH;
    }
    tracee->is_steerable = event == TRACEE_STOPPED && tracee->thread == thread;
    if (event != TRACEE_SUSPENDED)
        undo_interruption(tracee, event, &wait);
    return 0;
}
