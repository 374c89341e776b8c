/* Leaves in state.1, state.2, … what a kill at any moment would leave of trace.sled: it steps a
   child through its first calls, one instruction at a time, and copies the file at each change.
   Give the options as the last argument. With `saving` before them, it steps only through the calls
   that fill the first buffer, and begin the next. */
#include "traced.h"

#include <fcntl.h>
#include <signal.h>
#include <sled/sled.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LARGEST = 1 << 20,
    CALL_BYTES = 16,
    MARGIN_CALLS = 24,
};

static volatile int sink;

TRACED static void inner(void)
{
    sink++;
}

TRACED static void outer(void)
{
    inner();
    sink++;
}

UNTRACED static void be_stepped(const char *options, bool saving)
{
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(77);
    if (saving) {
        sled_start(options);
        for (int i = 0; i < getpagesize() / CALL_BYTES - MARGIN_CALLS; i++)
            inner();
        raise(SIGSTOP);
        for (int i = 0; i < MARGIN_CALLS; i++)
            inner();
        _exit(0);
    }
    raise(SIGSTOP);
    sled_start(options);
    outer();
    outer();
    sled_stop();
    _exit(0);
}

/* Numbering a buffer's empty slots changes the file thousands of times, all alike. */
UNTRACED static bool differs(const uint64_t *now, uint64_t *before, size_t size)
{
    static size_t last, run;
    size_t at = 0;

    if (memcmp(now, before, size) == 0)
        return false;
    while (now[at] == before[at])
        at++;
    run = at > last && at - last <= 4 && now[at] <= UINT32_MAX ? run + 1 : 0;
    last = at;
    memcpy(before, now, size);
    return run < 16;
}

UNTRACED static void keep(const void *bytes, size_t size)
{
    static int count;
    char name[32];

    snprintf(name, sizeof name, "state.%d", ++count);

    const int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    if (write(file, bytes, size) != (ssize_t)size)
        abort();
    close(file);
}

UNTRACED int main(int argc, char **argv)
{
    static uint64_t before[LARGEST / sizeof(uint64_t)];
    const int file = open("trace.sled", O_RDONLY | O_CREAT, 0600);
    const uint64_t *now = mmap(NULL, LARGEST, PROT_READ, MAP_SHARED, file, 0);
    const pid_t child = fork();
    struct stat status;
    off_t size = 0;
    int ending = 0;

    if (child == 0)
        be_stepped(argv[argc - 1], argc > 2);
    while (waitpid(child, &ending, 0) == child && WIFSTOPPED(ending)) {
        if (fstat(file, &status) != 0 || status.st_size > LARGEST)
            abort();
        /* A kill can also cut a write short. */
        if (size && status.st_size > size)
            keep(now, (size_t)(size + status.st_size) / 16 * 8);
        size = argc > 2 ? status.st_size : 0;
        if (differs(now, before, (size_t)status.st_size))
            keep(now, (size_t)status.st_size);
        /* Until the file has its header, only system calls change it. */
        ptrace(status.st_size ? PTRACE_SINGLESTEP : PTRACE_SYSCALL, child, NULL, NULL);
    }
    return WEXITSTATUS(ending);
}
