/* One row for each function: how it tells a failure, and which argument says what it was about. */
#include "blocking/calls.h"

#include "blocking/closings.h"
#include "blocking/outcome.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>

enum failure {
    NEVER,
    MINUS,      /* returns -1, and sets errno */
    NOTHING,    /* returns NULL, and sets errno */
    RETURNED,   /* returns the error number */
    RESOLVER,   /* returns a code of the resolver's */
    NO_HOST,    /* returns NULL, and sets h_errno */
    NO_ENTRY,   /* returns a code, or stores NULL through its fifth argument */
    NO_ENTRY_2, /* or its sixth */
};

enum subject {
    NONE,
    DESCRIPTOR,
    PATH,
    PATH_AT, /* the second argument */
    OPENED,  /* a path, whose descriptor is the result */
    OPENED_AT,
    STREAM, /* likewise, but the result is a FILE */
    ACCEPTED,
    CONNECTED,
    SENT_TO,
    HOST,
    HOST_ADDRESS,
};

/* The symbol, the name in the trace, the failure and the subject. */
#define EACH_CALL(ROW)                                              \
    ROW(read, read, MINUS, DESCRIPTOR)                              \
    ROW(__read_chk, read, MINUS, DESCRIPTOR)                        \
    ROW(readv, readv, MINUS, DESCRIPTOR)                            \
    ROW(pread, pread, MINUS, DESCRIPTOR)                            \
    ROW(pread64, pread, MINUS, DESCRIPTOR)                          \
    ROW(__pread_chk, pread, MINUS, DESCRIPTOR)                      \
    ROW(__pread64_chk, pread, MINUS, DESCRIPTOR)                    \
    ROW(preadv, preadv, MINUS, DESCRIPTOR)                          \
    ROW(preadv64, preadv, MINUS, DESCRIPTOR)                        \
    ROW(preadv2, preadv2, MINUS, DESCRIPTOR)                        \
    ROW(preadv64v2, preadv2, MINUS, DESCRIPTOR)                     \
    ROW(write, write, MINUS, DESCRIPTOR)                            \
    ROW(writev, writev, MINUS, DESCRIPTOR)                          \
    ROW(pwrite, pwrite, MINUS, DESCRIPTOR)                          \
    ROW(pwrite64, pwrite, MINUS, DESCRIPTOR)                        \
    ROW(pwritev, pwritev, MINUS, DESCRIPTOR)                        \
    ROW(pwritev64, pwritev, MINUS, DESCRIPTOR)                      \
    ROW(pwritev2, pwritev2, MINUS, DESCRIPTOR)                      \
    ROW(pwritev64v2, pwritev2, MINUS, DESCRIPTOR)                   \
    ROW(recv, recv, MINUS, DESCRIPTOR)                              \
    ROW(__recv_chk, recv, MINUS, DESCRIPTOR)                        \
    ROW(recvfrom, recvfrom, MINUS, DESCRIPTOR)                      \
    ROW(__recvfrom_chk, recvfrom, MINUS, DESCRIPTOR)                \
    ROW(recvmsg, recvmsg, MINUS, DESCRIPTOR)                        \
    ROW(recvmmsg, recvmmsg, MINUS, DESCRIPTOR)                      \
    ROW(send, send, MINUS, DESCRIPTOR)                              \
    ROW(sendmsg, sendmsg, MINUS, DESCRIPTOR)                        \
    ROW(sendmmsg, sendmmsg, MINUS, DESCRIPTOR)                      \
    ROW(sendfile, sendfile, MINUS, DESCRIPTOR)                      \
    ROW(sendfile64, sendfile, MINUS, DESCRIPTOR)                    \
    ROW(splice, splice, MINUS, DESCRIPTOR)                          \
    ROW(tee, tee, MINUS, DESCRIPTOR)                                \
    ROW(vmsplice, vmsplice, MINUS, DESCRIPTOR)                      \
    ROW(copy_file_range, copy_file_range, MINUS, DESCRIPTOR)        \
    ROW(eventfd_read, eventfd_read, MINUS, DESCRIPTOR)              \
    ROW(eventfd_write, eventfd_write, MINUS, DESCRIPTOR)            \
    ROW(sendto, sendto, MINUS, SENT_TO)                             \
    ROW(fsync, fsync, MINUS, DESCRIPTOR)                            \
    ROW(fdatasync, fdatasync, MINUS, DESCRIPTOR)                    \
    ROW(syncfs, syncfs, MINUS, DESCRIPTOR)                          \
    ROW(sync_file_range, sync_file_range, MINUS, DESCRIPTOR)        \
    ROW(ftruncate, ftruncate, MINUS, DESCRIPTOR)                    \
    ROW(ftruncate64, ftruncate, MINUS, DESCRIPTOR)                  \
    ROW(fallocate, fallocate, MINUS, DESCRIPTOR)                    \
    ROW(fallocate64, fallocate, MINUS, DESCRIPTOR)                  \
    ROW(readahead, readahead, MINUS, DESCRIPTOR)                    \
    ROW(flock, flock, MINUS, DESCRIPTOR)                            \
    ROW(lockf, lockf, MINUS, DESCRIPTOR)                            \
    ROW(lockf64, lockf, MINUS, DESCRIPTOR)                          \
    ROW(tcdrain, tcdrain, MINUS, DESCRIPTOR)                        \
    ROW(posix_fallocate, posix_fallocate, RETURNED, DESCRIPTOR)     \
    ROW(posix_fallocate64, posix_fallocate, RETURNED, DESCRIPTOR)   \
    ROW(sync, sync, NEVER, NONE)                                    \
    ROW(msync, msync, MINUS, NONE)                                  \
    ROW(open, open, MINUS, OPENED)                                  \
    ROW(open64, open, MINUS, OPENED)                                \
    ROW(__open_2, open, MINUS, OPENED)                              \
    ROW(__open64_2, open, MINUS, OPENED)                            \
    ROW(creat, creat, MINUS, OPENED)                                \
    ROW(creat64, creat, MINUS, OPENED)                              \
    ROW(openat, openat, MINUS, OPENED_AT)                           \
    ROW(openat64, openat, MINUS, OPENED_AT)                         \
    ROW(__openat_2, openat, MINUS, OPENED_AT)                       \
    ROW(__openat64_2, openat, MINUS, OPENED_AT)                     \
    ROW(fopen, fopen, NOTHING, STREAM)                              \
    ROW(fopen64, fopen, NOTHING, STREAM)                            \
    ROW(opendir, opendir, NOTHING, PATH)                            \
    ROW(rename, rename, MINUS, PATH)                                \
    ROW(unlink, unlink, MINUS, PATH)                                \
    ROW(remove, remove, MINUS, PATH)                                \
    ROW(mkdir, mkdir, MINUS, PATH)                                  \
    ROW(rmdir, rmdir, MINUS, PATH)                                  \
    ROW(link, link, MINUS, PATH)                                    \
    ROW(truncate, truncate, MINUS, PATH)                            \
    ROW(truncate64, truncate, MINUS, PATH)                          \
    ROW(stat, stat, MINUS, PATH)                                    \
    ROW(stat64, stat, MINUS, PATH)                                  \
    ROW(lstat, lstat, MINUS, PATH)                                  \
    ROW(lstat64, lstat, MINUS, PATH)                                \
    ROW(access, access, MINUS, PATH)                                \
    ROW(renameat, renameat, MINUS, PATH_AT)                         \
    ROW(renameat2, renameat2, MINUS, PATH_AT)                       \
    ROW(unlinkat, unlinkat, MINUS, PATH_AT)                         \
    ROW(mkdirat, mkdirat, MINUS, PATH_AT)                           \
    ROW(linkat, linkat, MINUS, PATH_AT)                             \
    ROW(fstatat, fstatat, MINUS, PATH_AT)                           \
    ROW(fstatat64, fstatat, MINUS, PATH_AT)                         \
    ROW(statx, statx, MINUS, PATH_AT)                               \
    ROW(poll, poll, MINUS, NONE)                                    \
    ROW(__poll_chk, poll, MINUS, NONE)                              \
    ROW(ppoll, ppoll, MINUS, NONE)                                  \
    ROW(__ppoll_chk, ppoll, MINUS, NONE)                            \
    ROW(select, select, MINUS, NONE)                                \
    ROW(pselect, pselect, MINUS, NONE)                              \
    ROW(epoll_wait, epoll_wait, MINUS, NONE)                        \
    ROW(epoll_pwait, epoll_pwait, MINUS, NONE)                      \
    ROW(epoll_pwait2, epoll_pwait2, MINUS, NONE)                    \
    ROW(aio_suspend, aio_suspend, MINUS, NONE)                      \
    ROW(aio_suspend64, aio_suspend, MINUS, NONE)                    \
    ROW(sleep, sleep, NEVER, NONE)                                  \
    ROW(thrd_sleep, thrd_sleep, NEVER, NONE)                        \
    ROW(usleep, usleep, MINUS, NONE)                                \
    ROW(nanosleep, nanosleep, MINUS, NONE)                          \
    ROW(pause, pause, MINUS, NONE)                                  \
    ROW(sigsuspend, sigsuspend, MINUS, NONE)                        \
    ROW(sigwaitinfo, sigwaitinfo, MINUS, NONE)                      \
    ROW(sigtimedwait, sigtimedwait, MINUS, NONE)                    \
    ROW(clock_nanosleep, clock_nanosleep, RETURNED, NONE)           \
    ROW(sigwait, sigwait, RETURNED, NONE)                           \
    ROW(accept, accept, MINUS, ACCEPTED)                            \
    ROW(accept4, accept4, MINUS, ACCEPTED)                          \
    ROW(connect, connect, MINUS, CONNECTED)                         \
    ROW(getaddrinfo, getaddrinfo, RESOLVER, HOST)                   \
    ROW(getnameinfo, getnameinfo, RESOLVER, HOST_ADDRESS)           \
    ROW(gethostbyname, gethostbyname, NO_HOST, HOST)                \
    ROW(gethostbyname2, gethostbyname2, NO_HOST, HOST)              \
    ROW(gethostbyname_r, gethostbyname_r, NO_ENTRY, HOST)           \
    ROW(gethostbyname2_r, gethostbyname2_r, NO_ENTRY_2, HOST)       \
    ROW(fork, fork, MINUS, NONE)                                    \
    ROW(system, system, MINUS, NONE)                                \
    ROW(wait, wait, MINUS, NONE)                                    \
    ROW(waitpid, waitpid, MINUS, NONE)                              \
    ROW(waitid, waitid, MINUS, NONE)                                \
    ROW(wait3, wait3, MINUS, NONE)                                  \
    ROW(wait4, wait4, MINUS, NONE)                                  \
    ROW(popen, popen, NOTHING, NONE)                                \
    ROW(posix_spawn, posix_spawn, RETURNED, PATH_AT)                \
    ROW(posix_spawnp, posix_spawnp, RETURNED, PATH_AT)              \
    ROW(pthread_join, pthread_join, RETURNED, NONE)                 \
    ROW(pthread_timedjoin_np, pthread_timedjoin_np, RETURNED, NONE) \
    ROW(pthread_clockjoin_np, pthread_clockjoin_np, RETURNED, NONE) \
    ROW(thrd_join, thrd_join, NEVER, NONE)                          \
    ROW(mq_send, mq_send, MINUS, DESCRIPTOR)                        \
    ROW(mq_timedsend, mq_timedsend, MINUS, DESCRIPTOR)              \
    ROW(mq_receive, mq_receive, MINUS, DESCRIPTOR)                  \
    ROW(mq_timedreceive, mq_timedreceive, MINUS, DESCRIPTOR)        \
    ROW(msgsnd, msgsnd, MINUS, NONE)                                \
    ROW(msgrcv, msgrcv, MINUS, NONE)                                \
    ROW(semop, semop, MINUS, NONE)                                  \
    ROW(semtimedop, semtimedop, MINUS, NONE)

WRAPPER_BODY int error_of(enum failure failure, long result)
{
    if (failure == RETURNED)
        return (int)result;
    /* The kernel moves less than 2 GB in one call, so no size looks like this. */
    if ((failure == MINUS && (int)result == -1) || (failure == NOTHING && !result) ||
        (failure == RESOLVER && (int)result == EAI_SYSTEM))
        return errno;
    return 0;
}

WRAPPER_BODY bool lookup_has_failed(enum failure failure, long result, const long *arguments)
{
    if (failure == NO_HOST)
        return !result;
    return (int)result ||
           (failure != RESOLVER && !*(void *const *)arguments[failure == NO_ENTRY ? 4 : 5]);
}

/* Its number may have been closed unseen, while a call on it is still going on. */
static int reused(int descriptor)
{
    if (descriptor >= 0)
        closings_count(descriptor);
    return descriptor;
}

WRAPPER_BODY void conclude(struct libcall *call, enum failure failure, enum subject subject,
                           const long *arguments, long result, uint32_t closed)
{
    const int error = error_of(failure, result), descriptor = (int)arguments[0];
    const char *path = (const char *)arguments[subject == PATH_AT || subject == OPENED_AT];

    if (subject == ACCEPTED && !error)
        outcome_of_descriptor(call, (int)result, 0, closings_of(reused((int)result)));
    else if (subject == SENT_TO && arguments[4])
        outcome_of_address(call, descriptor, error, (void *)arguments[4], (socklen_t)arguments[5]);
    else if (subject == DESCRIPTOR || subject == ACCEPTED || subject == SENT_TO)
        outcome_of_descriptor(call, descriptor, error, closed);
    else if (subject == PATH || subject == PATH_AT)
        outcome_of_path(call, -1, error, path);
    else if (subject == OPENED || subject == OPENED_AT)
        outcome_of_path(call, reused((int)result), error, path);
    else if (subject == STREAM)
        outcome_of_path(call, result ? reused(((FILE *)result)->_fileno) : -1, error, path);
    else if (subject == CONNECTED)
        outcome_of_address(call, descriptor, error, (void *)arguments[1], (socklen_t)arguments[2]);
    else if (subject == HOST_ADDRESS && !(int)result)
        outcome_of_address(call, -1, 0, (void *)arguments[0], (socklen_t)arguments[1]);
    else if (subject == HOST || subject == HOST_ADDRESS)
        outcome_of_lookup(call, error, subject == HOST ? path : NULL,
                          lookup_has_failed(failure, result, arguments));
    else if (error)
        outcome_of_error(call, -1, error);
}

WRAPPER_BODY long record(struct wrapped *wrapped, enum failure failure, enum subject subject,
                         ANY_PARAMETERS)
{
    struct libcall call;
    const bool is_recorded = libcall_enter_by_memo(&call, wrapped->function, &wrapped->memo);
    const bool has_descriptor = subject == DESCRIPTOR || subject == ACCEPTED || subject == SENT_TO;
    const uint32_t closed = has_descriptor ? closings_of((int)a) : 0;
    const long result = wrapped->real(ANY_ARGUMENTS);

    if (is_recorded && (subject == DESCRIPTOR || subject == NONE) && !error_of(failure, result) &&
        LIKELY(outcome_leave_unnamed(&call, has_descriptor)))
        return result;
    if (is_recorded)
        conclude(&call, failure, subject, (const long[]){ANY_ARGUMENTS}, result, closed);
    libcall_leave(&call);
    return result;
}

#define DEFINE(symbol, name, failure, subject)                          \
    static struct wrapped real_##symbol;                                \
    WRAPPER long wrap_##symbol(ANY_PARAMETERS)                          \
    {                                                                   \
        return record(&real_##symbol, failure, subject, ANY_ARGUMENTS); \
    }
#define LIST(symbol, name, failure, subject) WRAPPER_ROW(symbol, #name, false)

EACH_CALL(DEFINE)

static const struct typed_import rows[] = {EACH_CALL(LIST)};

const struct wrapper_table call_wrappers = {rows, SLED_COUNT(rows)};
