/* With -DLAUNCHER: runs its arguments where membarrier fails, and with -DPINNED, sched_setaffinity
   too. Otherwise: starts tracing while it has a second thread, and says whether it may still run on
   the same cores; given an argument, it then patches by name. */
#define _GNU_SOURCE
#include "traced.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef LAUNCHER

int main(int argc, char **argv)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
#ifdef PINNED
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_sched_setaffinity, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
#endif
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    if (argc > 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execvp(argv[1], argv + 1);
    return 1;
}

#else

#include "sled/sled.h"

UNTRACED static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

TRACED static int same(const cpu_set_t *one, const cpu_set_t *other)
{
    return CPU_EQUAL(one, other);
}

UNTRACED int main(int argc, char **argv)
{
    pthread_t thread;
    cpu_set_t before, after;

    pthread_create(&thread, NULL, wait_for_ever, NULL);
    sched_getaffinity(0, sizeof before, &before);
    sled_start("output=trace.sled quiet=1");
    sched_getaffinity(0, sizeof after, &after);
    puts(same(&before, &after) ? "same" : "changed");
    if (argc > 1)
        puts(sled_patch(argv[1]) < 0 && errno == EPERM ? "refused" : "patched");
    return 0;
}

#endif
