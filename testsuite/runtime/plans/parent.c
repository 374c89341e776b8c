/* Opens ./library.so while it watches for children and descriptors that are not its own.
   With an argument, it first sets a seccomp filter that kills for clone; and if built with OPTIONS,
   it then starts tracing. */
#include "traced.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sled/sled.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct request {
    int number;
    const char *key;
};

static volatile sig_atomic_t signals;

TRACED static int handle(const struct request *request)
{
    return request->number + 1;
}

static void count_signal(int number)
{
    signals += number == SIGCHLD;
}

static void forbid_clone(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        abort();
}

int main(int argc, char **argv)
{
    (void)argv;
    signal(SIGCHLD, count_signal);
    if (argc > 1)
        forbid_clone();
#ifdef OPTIONS
    if (sled_start(OPTIONS) != 0)
        abort();
#endif

    int (*run)(void) = (int (*)(void))dlsym(dlopen("./library.so", RTLD_NOW), "run");
    const int sum = handle(&(struct request){41, "user:57"}) + run();
    const int has_child = waitpid(-1, NULL, WNOHANG | __WALL) >= 0 || errno != ECHILD;

    printf("sum %d, signals %d, children %d, descriptor %d\n", sum, signals, has_child, dup(0));
    return 0;
}
