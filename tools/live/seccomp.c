/* Reads a thread's filters, and follows every path that each of Sled's system calls could take
   through them, whatever its arguments. */
#include "live/seccomp.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/abi/portable.h"
#include "live/process.h"

struct needed_call {
    long number;
    const char *name;
};

#define CALL(name)        \
    {                     \
        SYS_##name, #name \
    }

/* Those of the courier, pthread_create, dlopen and the runtime. The last four are not tried out. */
static const struct needed_call needed[] = {
    CALL(capget),
    CALL(clock_gettime),
    CALL(clock_nanosleep),
    CALL(clone),
    CALL(clone3),
    CALL(close),
    CALL(fallocate),
    CALL(fchmod),
    CALL(fcntl),
    CALL(flock),
    CALL(fstat),
    CALL(fstatfs),
    CALL(ftruncate),
    CALL(futex),
    CALL(get_robust_list),
    CALL(getcwd),
    CALL(getdents64),
    CALL(geteuid),
    CALL(getpeername),
    CALL(getpid),
    CALL(getppid),
    CALL(getrandom),
    CALL(getrusage),
    CALL(getsockname),
    CALL(getsockopt),
    CALL(gettid),
    CALL(ioctl),
    CALL(linkat),
    CALL(madvise),
    CALL(membarrier),
    CALL(memfd_create),
    CALL(mmap),
    CALL(mprotect),
    CALL(msync),
    CALL(munmap),
    CALL(nanosleep),
    CALL(newfstatat),
    CALL(openat),
    CALL(prctl),
    CALL(pread64),
    CALL(prlimit64),
    CALL(process_vm_readv),
    CALL(pwritev),
    CALL(read),
    CALL(readlinkat),
    CALL(renameat2),
    CALL(rseq),
    CALL(rt_sigaction),
    CALL(rt_sigpending),
    CALL(rt_sigprocmask),
    CALL(rt_sigtimedwait),
    CALL(sched_getaffinity),
    CALL(sched_yield),
    CALL(set_robust_list),
    CALL(sigaltstack),
    CALL(tgkill),
    CALL(unlinkat),
    CALL(write),
    CALL(brk),
    CALL(exit),
    CALL(restart_syscall),
    CALL(rt_sigreturn),
};

enum {
    UNTRIED_CALLS = 4,
};

/* What is known of the accumulator where an instruction begins. */
struct knowledge {
    enum {
        UNREACHED,
        KNOWN,
        UNKNOWN
    } kind;
    uint32_t value;
};

static void reach(struct knowledge *at, size_t count, size_t index, struct knowledge with)
{
    if (index >= count)
        return;
    if (at[index].kind != UNREACHED &&
        (at[index].kind != with.kind || at[index].value != with.value))
        with.kind = UNKNOWN;
    at[index] = with;
}

static struct knowledge after(const struct sock_filter *step, struct knowledge before, long number)
{
    if (step->code == (BPF_LD | BPF_W | BPF_ABS) && step->k == offsetof(struct seccomp_data, nr))
        return (struct knowledge){KNOWN, (uint32_t)number};
    if (step->code == (BPF_LD | BPF_W | BPF_ABS) && step->k == offsetof(struct seccomp_data, arch))
        return (struct knowledge){KNOWN, cpu_audit_architecture};
    if (step->code == (BPF_ALU | BPF_AND | BPF_K))
        return (struct knowledge){before.kind, before.value & step->k};
    return (struct knowledge){UNKNOWN, 0};
}

static bool may_branch(const struct sock_filter *step, struct knowledge with, bool way)
{
    const uint32_t value = with.value, operation = BPF_OP(step->code);

    return with.kind != KNOWN || BPF_SRC(step->code) != BPF_K ||
           way == (operation == BPF_JEQ   ? value == step->k
                   : operation == BPF_JGT ? value > step->k
                   : operation == BPF_JGE ? value >= step->k
                                          : (value & step->k) != 0);
}

static bool is_deadly(const struct sock_filter *ending)
{
    const uint32_t action = ending->k & SECCOMP_RET_ACTION_FULL;

    return BPF_RVAL(ending->code) != BPF_K || action == SECCOMP_RET_KILL_PROCESS ||
           action < SECCOMP_RET_ERRNO;
}

/* A filter only jumps forwards, so one pass sees every path. */
static bool may_kill(const struct sock_filter *filter, size_t count, long number)
{
    struct knowledge at[BPF_MAXINSNS] = {{KNOWN, 0}};

    for (size_t i = 0; i < count; i++) {
        const struct sock_filter *step = &filter[i];

        if (at[i].kind == UNREACHED)
            continue;
        if (BPF_CLASS(step->code) == BPF_RET) {
            if (is_deadly(step))
                return true;
        } else if (BPF_CLASS(step->code) != BPF_JMP) {
            reach(at, count, i + 1, after(step, at[i], number));
        } else if (BPF_OP(step->code) == BPF_JA) {
            reach(at, count, i + 1 + step->k, at[i]);
        } else {
            if (may_branch(step, at[i], true))
                reach(at, count, i + 1 + step->jt, at[i]);
            if (may_branch(step, at[i], false))
                reach(at, count, i + 1 + step->jf, at[i]);
        }
    }
    return false;
}

/* Makes each call with arguments that cannot work, in a child that has this process's filters. */
static bool survives_own_filters(void)
{
    const pid_t child = fork();
    int status = -1;

    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(const struct rlimit){0, 0});
        for (size_t i = 0; i < SLED_COUNT(needed) - UNTRIED_CALLS; i++)
            syscall(needed[i].number, -1L, -1L, -1L, -1L, -1L, -1L);
        _exit(0);
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Strict mode counts as one, as do any number where the kernel does not say. */
static long filters_of(pid_t thread)
{
    if (process_number(thread, "Seccomp") <= 0)
        return 0;

    const long count = process_number(thread, "Seccomp_filters");

    return count > 0 ? count : 1;
}

/* Every process of a container inherits the container's filters, and cannot read any. */
static bool shares_own_filters(pid_t thread)
{
    char *folder = xalloc_format("/proc/%d", thread);
    const long count = process_number(thread, "Seccomp_filters");
    const bool shares = count > 0 && count == process_number(getpid(), "Seccomp_filters") &&
                        !process_differs(folder, "ns/pid") && !process_differs(folder, "ns/mnt");

    free(folder);
    return shares;
}

long seccomp_most_filters(pid_t pid)
{
    const pid_list threads = process_threads(pid);
    long most = 0;

    for (size_t i = 0; i < threads.count; i++) {
        const long count = filters_of(threads.items[i]);

        most = count > most ? count : most;
    }
    free(threads.items);
    return most;
}

char *seccomp_objection(const struct tracee *tracee, long most_filters)
{
    struct sock_filter filter[BPF_MAXINSNS];
    long index = 0;

    if (!most_filters)
        return NULL;
    if (process_number(tracee->thread, "Seccomp") == SECCOMP_MODE_STRICT)
        return xalloc_string("it is in seccomp's strict mode, which would kill it");
    if (filters_of(tracee->thread) < most_filters)
        return xalloc_string(
            "some of its threads have seccomp filters of their own, which could kill it");
    for (long count; (count = ptrace(PTRACE_SECCOMP_GET_FILTER, tracee->thread, index, filter)) > 0;
         index++)
        for (size_t i = 0; i < SLED_COUNT(needed); i++)
            if (may_kill(filter, (size_t)count, needed[i].number))
                return xalloc_format("its seccomp filter could kill it for calling %s; have the "
                                     "filter allow that, or return an error",
                                     needed[i].name);
    if (index || (shares_own_filters(tracee->thread) && survives_own_filters()))
        return NULL;
    return xalloc_string("it has a seccomp filter that might kill it, and reading that takes "
                         "CAP_SYS_ADMIN; run as root, outside any container");
}
