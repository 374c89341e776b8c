/* Usage: app COUNT HARDSHIP. Calls `work` COUNT times before the hardship and COUNT times after. */
#include "traced.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __aarch64__
typedef uint32_t code_unit;
#define BREAKPOINT 0xd4200000
#else
typedef uint8_t code_unit;
#define BREAKPOINT 0xcc
#endif

enum {
    DESCRIPTORS = 1000
};

static const char *hardship;
static code_unit displaced;

TRACED static long work(long sum)
{
    return sum + 1;
}

TRACED static void watched(void)
{
}

UNTRACED static int is(const char *name)
{
    return strcmp(hardship, name) == 0;
}

UNTRACED static void require(int holds)
{
    if (!holds)
        abort();
}

/* Every number but standard output's becomes the program's file `mine`. */
UNTRACED static void reuse_descriptors(void)
{
    close(0);
    closefrom(2);
    require(open("mine", O_RDWR | O_CREAT, 0600) == 0 && chdir("/") == 0);
    for (int number = 2; number < DESCRIPTORS; number++)
        require(dup(0) == number);
}

UNTRACED static void fill_disk(void)
{
    const int file = open("disk/filler", O_WRONLY | O_CREAT, 0600);
    off_t size = 0;

    for (off_t step = 1 << 20; step >= 4096; step /= 16)
        while (fallocate(file, 0, size, step) == 0)
            size += step;
}

UNTRACED static void break_standard_error(void)
{
    int ends[2];

    require(pipe(ends) == 0 && dup2(ends[1], 2) == 2 && close(ends[0]) == 0);
}

UNTRACED static void keep_sigpipe_pending(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGPIPE);
}

/* As systemd's MemoryDenyWriteExecute does. */
UNTRACED static void forbid_new_code(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};

    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

/* Returns what was at the start of `watched`. */
UNTRACED static code_unit poke(code_unit unit)
{
    volatile code_unit *code = (code_unit *)watched;
    const code_unit old = *code;

    require(mprotect((void *)((size_t)watched & -getauxval(AT_PAGESZ)), 1,
                     PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    *code = unit;
    __builtin___clear_cache((char *)code, (char *)(code + 1));
    return old;
}

UNTRACED static void before_runtime(int argc, char **argv)
{
    hardship = argv[argc - 1];
    if (is("pipe") || is("pending"))
        break_standard_error();
    if (is("pending"))
        keep_sigpipe_pending();
    if (is("policy"))
        forbid_new_code();
    if (is("breakpoint"))
        displaced = poke(BREAKPOINT);
}

__attribute__((used, section(".preinit_array"))) static void (*early)(int,
                                                                      char **) = before_runtime;

UNTRACED static void midway(void)
{
    if (is("close")) {
        closefrom(2);
        require(chdir("/") == 0);
    }
    if (is("reuse"))
        reuse_descriptors();
    if (is("fill"))
        fill_disk();
    if (is("memory"))
        setrlimit(RLIMIT_AS, &(struct rlimit){0, 0});
    if (is("late-policy"))
        forbid_new_code();
    if (is("late-breakpoint"))
        displaced = poke(BREAKPOINT);
}

UNTRACED static void afterwards(void)
{
    sigset_t pending;

    sigpending(&pending);
    require(sigismember(&pending, SIGPIPE) == is("pending"));
    require((getauxval(AT_SECURE) != 0) == is("privileged"));
    if (is("close"))
        for (int number = 2; number < 10; number++)
            require(dup(1) == number);
    if (displaced) {
        require(poke(displaced) == BREAKPOINT);
        watched();
    }
}

int main(int argc, char **argv)
{
    const long count = strtol(argv[argc - 2], NULL, 10);
    long sum = 0;

    setvbuf(stdout, NULL, _IONBF, 0);
    for (int half = 0; half < 2; half++) {
        errno = EDOM;
        for (long i = 0; i < count; i++)
            sum = work(sum);
        require(errno == EDOM);
        (half ? afterwards : midway)();
    }
    printf("%ld\n", sum);
    return 0;
}
