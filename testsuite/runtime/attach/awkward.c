/* awkward STATE: gets into that state, prints its id, and then handles a request for each line of
   its input, until that ends. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "traced.h"

TRACED static int handle(void)
{
    return getpid();
}

UNTRACED void serve(void)
{
    char byte;

    while (read(STDIN_FILENO, &byte, 1) == 1)
        if (byte == '\n')
            dprintf(STDOUT_FILENO, "%d\n", handle());
    dprintf(STDOUT_FILENO, "goodbye\n");
    _exit(0);
}

UNTRACED static void filter(long number, unsigned action)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}) != 0)
        abort();
}

UNTRACED static void *idle(void *unused)
{
    pause();
    return unused;
}

UNTRACED static void serve_on_fiber(void)
{
    static char stack[1 << 16];
    ucontext_t fiber;

    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, serve, 0);
    setcontext(&fiber);
}

UNTRACED int main(int argc, char **argv)
{
    const char *state = argv[argc - 1];
    pthread_t thread;

    if (strcmp(state, "deadly-filter") == 0)
        filter(SYS_mprotect, SECCOMP_RET_KILL_PROCESS);
    if (strcmp(state, "mild-filter") == 0)
        filter(SYS_reboot, SECCOMP_RET_KILL_PROCESS);
    if (strcmp(state, "no-threads") == 0)
        filter(SYS_clone3, SECCOMP_RET_ERRNO | EAGAIN);
    if (strcmp(state, "on-fiber") == 0)
        serve_on_fiber();
    if (strcmp(state, "debugged") == 0)
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    if (strcmp(state, "in-handler") == 0) {
        signal(SIGUSR1, (void (*)(int))serve);
        raise(SIGUSR1);
    }
    /* The library's constructor serves, with the loader's lock held. */
    if (strcmp(state, "in-loader") == 0) {
        pthread_create(&thread, NULL, idle, NULL);
        dlopen("./serving.so", RTLD_NOW);
        abort();
    }
    serve();
}
