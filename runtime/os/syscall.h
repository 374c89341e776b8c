/* The system calls that the runtime makes, each with its own types. Unlike libc's, they leave errno
   and the vector registers alone, are not cancellation points, and cannot be interposed by the
   program. Each returns its result, or minus the error number.

   Nothing here assumes a word size: sizes of files are 64 bits wide everywhere, a mapping's address
   is never taken for an error, and what differs between processors is in machine.h. */
#ifndef SLED_OS_SYSCALL_H
#define SLED_OS_SYSCALL_H

#include "machine.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>

#define SYSTEM(name, ...) SYSTEM_NUMBER(SYS_##name, ##__VA_ARGS__)
#define SYSTEM_NUMBER(...) SYSTEM_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSTEM_PADDED(number, a, b, c, d, e, f, ...) \
    machine_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* The kernel returns an error as one of the last 4,095 values of a word. */
static inline int sys_error_of(long result)
{
    return (unsigned long)result > -4096UL ? (int)result : 0;
}

/* Processes and threads. */

static inline pid_t sys_getpid(void)
{
    return (pid_t)SYSTEM(getpid);
}

static inline pid_t sys_getppid(void)
{
    return (pid_t)SYSTEM(getppid);
}

static inline pid_t sys_gettid(void)
{
    return (pid_t)SYSTEM(gettid);
}

static inline int sys_execve(const char *path, const char *const *arguments,
                             const char *const *environment)
{
    return (int)SYSTEM(execve, path, arguments, environment);
}

static inline int sys_kill(pid_t process, int number)
{
    return (int)SYSTEM(kill, process, number);
}

static inline pid_t sys_wait(pid_t child, int flags)
{
    return (pid_t)SYSTEM(wait4, child, NULL, flags, NULL);
}

static inline uid_t sys_geteuid(void)
{
    return (uid_t)SYSTEM_NUMBER(MACHINE_SYS_GETEUID);
}

static inline int sys_getresuid(uid_t *real, uid_t *effective, uid_t *saved)
{
    return (int)SYSTEM_NUMBER(MACHINE_SYS_GETRESUID, real, effective, saved);
}

static inline int sys_capget(void *header, void *sets)
{
    return (int)SYSTEM(capget, header, sets);
}

static inline int sys_prctl(int option, const void *argument)
{
    return (int)SYSTEM(prctl, option, argument);
}

static inline int sys_get_limit(int resource, struct rlimit *limit)
{
    return (int)SYSTEM(prlimit64, 0, resource, NULL, limit);
}

static inline int sys_getrusage(int whose, struct rusage *usage)
{
    return (int)SYSTEM(getrusage, whose, usage);
}

static inline int sys_perf_event_open(const void *event, pid_t thread, unsigned long flags)
{
    return (int)SYSTEM(perf_event_open, event, thread, -1, -1, flags);
}

static inline void sys_sched_yield(void)
{
    SYSTEM(sched_yield);
}

/* Returns the size of the kernel's set. */
static inline int sys_sched_getaffinity(pid_t thread, size_t size, uint64_t *cores)
{
    return (int)SYSTEM(sched_getaffinity, thread, size, cores);
}

static inline int sys_sched_setaffinity(pid_t thread, size_t size, const uint64_t *cores)
{
    return (int)SYSTEM(sched_setaffinity, thread, size, cores);
}

static inline int sys_membarrier(int command, unsigned flags, int core)
{
    return (int)SYSTEM(membarrier, command, flags, core);
}

/* For the operations that take no time limit. */
static inline int sys_futex(const uint32_t *word, int operation, uint32_t value,
                            const uint32_t *other)
{
    return (int)SYSTEM(futex, word, operation, value, 0, other, 0);
}

/* Requeues no waiter: 0 if the word has that value, -EAGAIN if not, -EFAULT if there is no word. */
static inline int sys_futex_compare(uintptr_t word, uint32_t value)
{
    const uint32_t other = 0;

    return (int)SYSTEM(futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, &other, value);
}

static inline int sys_clock_gettime(clockid_t clock, struct timespec *now)
{
    return (int)SYSTEM_NUMBER(MACHINE_SYS_CLOCK_GETTIME, clock, now);
}

static inline ssize_t sys_getrandom(void *bytes, size_t size, unsigned flags)
{
    return SYSTEM(getrandom, bytes, size, flags);
}

/* Signals. */

typedef uint64_t signal_mask;

static inline int sys_tgkill(pid_t process, pid_t thread, int number)
{
    return (int)SYSTEM(tgkill, process, thread, number);
}

static inline int sys_sigprocmask(int how, const signal_mask *mask, signal_mask *previous)
{
    return (int)SYSTEM(rt_sigprocmask, how, mask, previous, sizeof *mask);
}

static inline int sys_sigpending(signal_mask *pending)
{
    return (int)SYSTEM(rt_sigpending, pending, sizeof *pending);
}

/* Takes one of these signals if it is pending, and returns its number. */
static inline int sys_sigtake(const signal_mask *signals)
{
    return (int)SYSTEM(rt_sigtimedwait, signals, NULL, &(const struct timespec){0},
                       sizeof *signals);
}

static inline int sys_sigaltstack(const stack_t *stack, stack_t *previous)
{
    return (int)SYSTEM(sigaltstack, stack, previous);
}

/* Memory. */

/* `*address` is where the mapping is wanted, or 0; on success it becomes where that is. */
static inline int sys_mmap(uintptr_t *address, size_t size, int protection, int flags, int file,
                           uint64_t offset)
{
    const long result = SYSTEM_NUMBER(MACHINE_SYS_MMAP, *address, size, protection, flags, file,
                                      offset / MACHINE_MMAP_UNIT);

    if (!sys_error_of(result))
        *address = (uintptr_t)result;
    return sys_error_of(result);
}

static inline int sys_munmap(uintptr_t address, size_t size)
{
    return (int)SYSTEM(munmap, address, size);
}

static inline int sys_mprotect(uintptr_t address, size_t size, int protection)
{
    return (int)SYSTEM(mprotect, address, size, protection);
}

static inline int sys_madvise(uintptr_t address, size_t size, int advice)
{
    return (int)SYSTEM(madvise, address, size, advice);
}

static inline int sys_msync(uintptr_t address, size_t size, int flags)
{
    return (int)SYSTEM(msync, address, size, flags);
}

static inline uintptr_t sys_heap_end(void)
{
    return (uintptr_t)SYSTEM(brk, 0);
}

/* Files. A path is relative to the working folder. */

static inline int sys_open(const char *path, int flags, mode_t mode)
{
    return (int)SYSTEM(openat, AT_FDCWD, path, flags | MACHINE_OPEN_LARGE, mode);
}

static inline int sys_close(int file)
{
    return (int)SYSTEM(close, file);
}

static inline int sys_close_all(void)
{
    return (int)SYSTEM(close_range, 0, ~0U, 0);
}

static inline int sys_pipe(int ends[2])
{
    return (int)SYSTEM(pipe2, ends, 0);
}

/* `left` loses the time that was waited. */
static inline int sys_poll_one(struct pollfd *file, struct timespec *left)
{
    return (int)SYSTEM(ppoll, file, 1, left, NULL, 0);
}

static inline ssize_t sys_read(int file, void *bytes, size_t size)
{
    return SYSTEM(read, file, bytes, size);
}

static inline ssize_t sys_getdents(int folder, void *entries, size_t size)
{
    return SYSTEM(getdents64, folder, entries, size);
}

static inline ssize_t sys_write(int file, const void *bytes, size_t size)
{
    return SYSTEM(write, file, bytes, size);
}

static inline ssize_t sys_pread(int file, void *bytes, size_t size, uint64_t offset)
{
    return SYSTEM(pread64, file, bytes, size, MACHINE_WIDE_ARGUMENT(offset));
}

/* From the memory of the process that `tid` is in. */
static inline ssize_t sys_process_vm_readv(pid_t tid, const struct iovec *to,
                                           const struct iovec *from, size_t count)
{
    return SYSTEM(process_vm_readv, tid, to, count, from, count, 0);
}

static inline ssize_t sys_process_vm_read(pid_t tid, void *bytes, size_t size, uintptr_t address)
{
    return sys_process_vm_readv(tid, &(struct iovec){bytes, size},
                                &(struct iovec){(void *)address, size}, 1);
}

/* The offset is two words on every processor. */
static inline ssize_t sys_pwritev(int file, const struct iovec *parts, int count, uint64_t offset)
{
    return SYSTEM(pwritev, file, parts, count, offset, offset >> 32);
}

static inline int sys_ftruncate(int file, uint64_t size)
{
    return (int)SYSTEM_NUMBER(MACHINE_SYS_FTRUNCATE, file, MACHINE_WIDE_ARGUMENT(size));
}

static inline int sys_fallocate(int file, int mode, uint64_t offset, uint64_t size)
{
    return (int)SYSTEM(fallocate, file, mode, MACHINE_WIDE_ARGUMENT(offset),
                       MACHINE_WIDE_ARGUMENT(size));
}

static inline int sys_fstat(int file, struct stat *status)
{
    return (int)SYSTEM_NUMBER(MACHINE_SYS_FSTAT, file, status);
}

static inline int sys_stat(const char *path, struct stat *status, int flags)
{
    return (int)SYSTEM_NUMBER(MACHINE_SYS_FSTATAT, AT_FDCWD, path, status, flags);
}

static inline int sys_fstatfs(int file, struct statfs *disk)
{
    return (int)SYSTEM_NUMBER(MACHINE_SYS_FSTATFS, file, MACHINE_STATFS_ARGUMENT(disk));
}

static inline int sys_fchmod(int file, mode_t mode)
{
    return (int)SYSTEM(fchmod, file, mode);
}

static inline int sys_flock(int file, int operation)
{
    return (int)SYSTEM(flock, file, operation);
}

static inline int sys_fcntl(int file, int command, int argument)
{
    return (int)SYSTEM(fcntl, file, command, argument);
}

static inline int sys_ioctl(int file, unsigned long request, void *argument)
{
    return (int)SYSTEM(ioctl, file, request, argument);
}

static inline int sys_rename(const char *from, const char *to, unsigned flags)
{
    return (int)SYSTEM(renameat2, AT_FDCWD, from, AT_FDCWD, to, flags);
}

static inline int sys_link(const char *from, const char *to)
{
    return (int)SYSTEM(linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
}

static inline int sys_unlink(const char *path)
{
    return (int)SYSTEM(unlinkat, AT_FDCWD, path, 0);
}

static inline ssize_t sys_readlink(const char *path, char *target, size_t size)
{
    return SYSTEM(readlinkat, AT_FDCWD, path, target, size);
}

static inline ssize_t sys_getcwd(char *path, size_t size)
{
    return SYSTEM(getcwd, path, size);
}

/* Sockets. */

static inline int sys_socket(int family, int type, int protocol)
{
    return (int)SYSTEM(socket, family, type, protocol);
}

static inline int sys_bind(int file, const void *address, socklen_t size)
{
    return (int)SYSTEM(bind, file, address, size);
}

static inline int sys_setsockopt(int file, int level, int option, const void *value, socklen_t size)
{
    return (int)SYSTEM(setsockopt, file, level, option, value, size);
}

static inline int sys_getsockopt(int file, int level, int option, void *value, socklen_t *size)
{
    return (int)SYSTEM(getsockopt, file, level, option, value, size);
}

static inline int sys_getsockname(int file, void *address, socklen_t *size)
{
    return (int)SYSTEM(getsockname, file, address, size);
}

static inline int sys_getpeername(int file, void *address, socklen_t *size)
{
    return (int)SYSTEM(getpeername, file, address, size);
}

static inline ssize_t sys_sendto(int file, const void *bytes, size_t size, int flags,
                                 const void *address, socklen_t address_size)
{
    return SYSTEM(sendto, file, bytes, size, flags, address, address_size);
}

static inline ssize_t sys_recvmsg(int file, struct msghdr *message, int flags)
{
    return SYSTEM(recvmsg, file, message, flags);
}

#undef SYSTEM
#undef SYSTEM_NUMBER
#undef SYSTEM_PADDED

#endif
