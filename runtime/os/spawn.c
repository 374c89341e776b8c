/* A child that calls exec signals its parent as it ends, and any wait would find it. So the tool is
   the child of a go-between, which does neither. Both borrow this address space, since a copy of a
   large one is slow and may not fit; but Valgrind and qemu-user do copy it, so results come back in
   a shared mapping. */
#include "os/spawn.h"

#include "os/memory.h"
#include "os/signals.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STACK_SIZE = 64 << 10,
    HEAD_SIZE = MACHINE_LARGEST_PAGE,
    BORROWS_MEMORY = CLONE_VM | CLONE_VFORK,
    MOST_DESCRIPTORS = 1 << 20,
};

/* libc's clone, by the name that sanitizers do not wrap. */
int libc_clone(int (*start)(void *), void *stack, int flags, void *argument,
               ...) __asm__("__clone");

/* At the start of the shared mapping; the output is HEAD_SIZE further. */
struct errand {
    const char *const *arguments;
    unsigned char *stacks;
    size_t most_bytes;
    size_t size;
    unsigned seconds;
    int error;
};

static void close_all_descriptors(void)
{
    struct rlimit limit = {0};

    if (sys_close_all() == 0)
        return;
    sys_get_limit(RLIMIT_NOFILE, &limit);
    for (int file = 0; (rlim_t)file < limit.rlim_cur && file < MOST_DESCRIPTORS; file++)
        sys_close(file);
}

static int become_tool(void *argument)
{
    static const char *const no_environment[] = {NULL};
    struct errand *errand = argument;

    errand->error = sys_execve(errand->arguments[0], errand->arguments, no_environment);
    return 0;
}

static int read_output(struct errand *errand)
{
    struct timespec left = {.tv_sec = errand->seconds};

    for (ssize_t count = 1; count; errand->size += (size_t)count) {
        struct pollfd readable = {.fd = STDIN_FILENO, .events = POLLIN};

        if (sys_poll_one(&readable, &left) == 0)
            return -ETIMEDOUT;
        count = sys_read(STDIN_FILENO, (unsigned char *)errand + HEAD_SIZE + errand->size,
                         errand->most_bytes - errand->size);
        if (count < 0)
            return (int)count;
    }
    return 0;
}

static int run_tool(struct errand *errand)
{
    int ends[2];

    /* So the pipe is read at 0 and written at 1. */
    close_all_descriptors();

    int error = sys_pipe(ends);

    if (error)
        return error;

    const pid_t tool =
        libc_clone(become_tool, errand->stacks + STACK_SIZE, BORROWS_MEMORY | SIGCHLD, errand);

    if (tool < 0)
        return -errno;
    sys_close(STDOUT_FILENO);
    error = read_output(errand);
    sys_close(STDIN_FILENO);
    if (error)
        sys_kill(tool, SIGKILL);
    sys_wait(tool, 0);
    return error;
}

static int go_between(void *argument)
{
    struct errand *errand = argument;
    const int error = run_tool(errand);

    errand->error = errand->error ? errand->error : error;
    return 0;
}

static int run_errand(struct errand *errand)
{
    const signal_mask child_ended = (signal_mask)1 << (SIGCHLD - 1), pending = signals_pending();
    unsigned char *const top = errand->stacks + 2 * (size_t)STACK_SIZE;
    pid_t child = libc_clone(go_between, top, BORROWS_MEMORY, errand);
    /* qemu-user has no child without a signal. */
    const bool needs_signal = child < 0 && errno == EINVAL;

    if (needs_signal)
        child = libc_clone(go_between, top, BORROWS_MEMORY | SIGCHLD, errand);
    if (child < 0)
        return -errno;
    sys_wait(child, __WALL);
    if (needs_signal && !(pending & child_ended))
        sys_sigtake(&child_ended);
    return errand->error;
}

int spawn_and_read(const char *const *arguments, size_t most_bytes, unsigned seconds,
                   struct tool_output *output)
{
    uintptr_t shared = 0;

    *output = (struct tool_output){0};
    if (sys_mmap(&shared, HEAD_SIZE + most_bytes, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != 0)
        return -ENOMEM;

    struct errand *errand = (struct errand *)shared;
    const int error_number = errno;

    *errand = (struct errand){.arguments = arguments,
                              .stacks = memory_map(2 * (size_t)STACK_SIZE),
                              .most_bytes = most_bytes,
                              .seconds = seconds};

    const int error = errand->stacks ? run_errand(errand) : -ENOMEM;

    if (errand->stacks)
        memory_unmap(errand->stacks, 2 * (size_t)STACK_SIZE);
    errno = error_number;
    *output =
        (struct tool_output){(const unsigned char *)errand + HEAD_SIZE, errand->size, most_bytes};
    return error;
}

void spawn_release(const struct tool_output *output)
{
    if (output->bytes)
        sys_munmap((uintptr_t)output->bytes - HEAD_SIZE, HEAD_SIZE + output->capacity);
}
