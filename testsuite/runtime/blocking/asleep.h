/* Lets a test go on only once another thread sleeps, with no call that waits=1 records. */
#ifndef TESTSUITE_ASLEEP_H
#define TESTSUITE_ASLEEP_H

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define INLINED static inline __attribute__((always_inline))

static int sleeper;

INLINED void become_sleeper(void)
{
    __atomic_store_n(&sleeper, (int)syscall(SYS_gettid), __ATOMIC_SEQ_CST);
}

/* Until the first argument of the sleeper's system call is in this range. */
INLINED void until_asleep_on(uintptr_t start, size_t size)
{
    alarm(60); /* a failure must not be a hang */
    for (unsigned long argument = start - 1; argument - start >= size;) {
        const struct timespec moment = {0, 200000};
        char path[64], text[256] = "";

        syscall(SYS_nanosleep, &moment, NULL);
        snprintf(path, sizeof path, "/proc/self/task/%d/syscall",
                 __atomic_load_n(&sleeper, __ATOMIC_SEQ_CST));

        const long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);

        if (file >= 0) {
            syscall(SYS_read, file, text, sizeof text - 1);
            syscall(SYS_close, file);
            sscanf(text, "%*d %lx", &argument); /* NOLINT(cert-err34-c): no number means not yet */
        }
    }
}

#define UNTIL_ASLEEP_ON(object) until_asleep_on((uintptr_t) & (object), sizeof(object))

INLINED pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;

    assert(!pthread_create(&thread, NULL, body, argument));
    return thread;
}

#endif
