/* Linked into a runtime, with --wrap=memory_allocate. Of its system calls and allocations, numbers
   FAIL_FROM to FAIL_TO fail; if any does, the folder `failed` appears. */
#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

void *real_allocate(size_t size) __asm__("__real_memory_allocate");
void *failing_allocate(size_t size) __asm__("__wrap_memory_allocate");

static long setting(const char *name)
{
    const char *value = getenv(name);

    return value ? strtol(value, NULL, 10) : -1;
}

static bool fails_now(void)
{
    static long first, last, count;

    /* The first call comes from a constructor, where libc may be used. */
    if (!first) {
        first = setting("FAIL_FROM");
        last = setting("FAIL_TO");
    }

    const long number = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);

    if (number < first || number > last)
        return false;
    unfailing_syscall(SYS_mkdirat, AT_FDCWD, (long)"failed", 0700, 0, 0, 0);
    return true;
}

/* 0 for calls that the kernel never refuses when their arguments are right. */
static long error_of(long number, long first_argument)
{
    switch (number) {
    case SYS_getpid:
    case SYS_getppid:
    case SYS_gettid:
    case SYS_geteuid:
    case SYS_clock_gettime:
    case SYS_futex:
    case SYS_msync:
    case SYS_sigaltstack:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigpending:
        return 0;
    case SYS_fstat:
    case SYS_write:
        /* Messages must get through to be judged. */
        return first_argument == 2 ? 0 : EIO;
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise:
        return ENOMEM;
    default:
        return EIO;
    }
}

long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    const long error = error_of(number, a);

    return error && fails_now() ? -error : unfailing_syscall(number, a, b, c, d, e, f);
}

void *failing_allocate(size_t size)
{
    return fails_now() ? NULL : real_allocate(size);
}
