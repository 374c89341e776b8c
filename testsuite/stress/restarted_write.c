/* restarted_write STOPS: stops a child so many times while it waits to write to a full pipe, which
   nobody reads. So no stop may show that a write has transferred anything. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/cpu.h"

static pid_t start_writer(void)
{
    static const char page[4096];
    int ends[2];

    if (pipe2(ends, O_NONBLOCK) != 0)
        abort();
    while (write(ends[1], page, sizeof page) > 0)
        continue;
    fcntl(ends[1], F_SETFL, 0);

    const pid_t child = fork();

    if (child == 0)
        _exit(close(ends[0]) != 0 || write(ends[1], page, sizeof page) < 0);
    return child;
}

int main(int argc, char **argv)
{
    const long stops = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    const pid_t child = start_writer();
    long waiting = 0, transfers = 0;

    for (long stop = 0; stop < stops; stop++) {
        struct cpu_registers registers;

        if (ptrace(PTRACE_SEIZE, child, NULL, NULL) != 0 ||
            ptrace(PTRACE_INTERRUPT, child, NULL, NULL) != 0 || waitpid(child, NULL, 0) != child ||
            !cpu_get(child, &registers) || ptrace(PTRACE_DETACH, child, NULL, NULL) != 0)
            abort();

        const struct cpu_syscall call = cpu_syscall_of(&registers);

        waiting += call.number == SYS_write && call.result < 0;
        transfers += call.number == SYS_write && call.result > 0;
        for (volatile long delay = 0; delay < stop % 5000; delay++)
            continue;
    }
    kill(child, SIGKILL);
    printf("%ld stops found it waiting, and %ld after a transfer\n", waiting, transfers);
    return !waiting || transfers;
}
