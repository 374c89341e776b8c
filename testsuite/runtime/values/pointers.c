/* Passes pointers of every bad kind, and checks that reading them has changed nothing. */
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct node {
    const struct node *next;
    const char *name;
    int number;
    char tag[4];
};

TRACED void text(const char *what, const char *bytes)
{
    __asm__ volatile("" : : "r"(what), "r"(bytes));
}

TRACED void sized(const char *bytes, long length)
{
    __asm__ volatile("" : : "r"(bytes), "r"(length));
}

TRACED void walk(const struct node *node)
{
    __asm__ volatile("" : : "r"(node));
}

/* The end of a good page, which is full of `x`. */
UNTRACED static char *before_page(int protection)
{
    const size_t page = (size_t)getpagesize();
    char *const pages =
        mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memset(pages, 'x', 2 * page);
    if (protection < 0)
        munmap(pages + page, page);
    else
        mprotect(pages + page, page, protection);
    return pages + page;
}

UNTRACED static char *past_end_of_file(void)
{
    const int file = memfd_create("short", 0);

    assert(write(file, "gone", 5) == 5);

    char *const page = mmap(NULL, 5, PROT_READ, MAP_SHARED, file, 0);

    assert(ftruncate(file, 0) == 0 && close(file) == 0);
    return page;
}

SCENARIO void bad(void)
{
    char *const guarded = before_page(PROT_NONE), *const ended = before_page(PROT_NONE);
    char *const crossing = before_page(PROT_READ | PROT_WRITE), *const cut = past_end_of_file();
    char *const unmapped = before_page(-1);
    const struct node last = {NULL, "last", 7, "abcd"}, first = {&last, NULL, 1, "a"};
    const struct node loose = {(const struct node *)guarded, guarded, 2, ""};
    sigset_t all;

    ended[-1] = crossing[2] = '\0';
    /* Then no fault could be caught. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    errno = EDOM;
    for (int i = 0; i < 12; i++) {
        text("null", NULL);
        text("wild", (const char *)0x8765432187654321);
        text("unmapped", unmapped);
        text("guarded", guarded);
        text("truncated", cut);
        text("unterminated", guarded - 3);
        text("at the end", ended - 4);
        text("crossing", crossing - 2);
        text("longest", ended - 257);
        text("too long", ended - 258);
        sized(guarded - 3, 3);
        sized(guarded - 3, 4);
        sized(NULL, 0);
        sized(guarded - 3, -1);
        walk(&first);
        walk(&last);
        walk(&loose);
    }
    assert(errno == EDOM);
}

UNTRACED static void filter(unsigned action, long call, long other_call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)call, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)other_call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){5, rules}) == 0);
}

UNTRACED static void kill_for_reading(void)
{
    walk(&(struct node){0});
    filter(SECCOMP_RET_KILL_PROCESS, SYS_process_vm_readv, -1);
}

SCENARIO void killing_filter(void)
{
    kill_for_reading();
    bad();
}

SCENARIO void no_way(void)
{
    text("before", "readable");
    filter(SECCOMP_RET_ERRNO | EPERM, SYS_process_vm_readv, SYS_openat);
    text("after", "readable");
    NOT_A_TAIL_CALL();
}

/* Which descriptor shows a process's memory, or -1. */
UNTRACED static int memory_descriptor(void)
{
    for (int file = 3; file < 1024; file++) {
        char path[64], target[64] = "";

        sprintf(path, "/proc/self/fd/%d", file);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "/mem"))
            return file;
    }
    return -1;
}

SCENARIO void descriptors(void)
{
    char whose[] = "parent";
    int status = 0;

    kill_for_reading();
    text("first", whose);

    const int taken = memory_descriptor();

    assert(taken > 100 && dup2(open("/dev/zero", O_RDONLY), taken) == taken);
    text("replaced", whose);
    if (!fork()) {
        assert(memory_descriptor() < 0 && fcntl(taken, F_GETFD) == 0);
        text("forked", strcpy(whose, "child"));
        exit(0);
    }
    assert(wait(&status) > 0 && status == 0);
}

static atomic_bool is_over;

UNTRACED static void *flicker(void *page)
{
    while (!is_over) {
        mprotect(page, 1, PROT_NONE);
        mprotect(page, 1, PROT_READ);
    }
    return NULL;
}

SCENARIO void racing(void)
{
    char *const page = before_page(PROT_READ | PROT_WRITE);
    pthread_t thread;

    page[2] = '\0';
    pthread_create(&thread, NULL, flicker, page);
    for (int i = 0; i < 3000; i++)
        text("racing", page);
    is_over = 1;
    pthread_join(thread, NULL);
}

UNTRACED static void *outlive(void *first)
{
    pthread_join((pthread_t)first, NULL);
    usleep(20000);
    text("orphan", "readable");
    puts("done");
    exit(0);
}

SCENARIO void first_thread_ends(void)
{
    pthread_t thread;

    pthread_create(&thread, NULL, outlive, (void *)pthread_self());
    pthread_exit(NULL);
}

SCENARIO void own_storage(void)
{
    static __thread char name[] = "mine";

    text("own", name);
    errno = 'e';
    text("errno", (const char *)&errno);
    NOT_A_TAIL_CALL();
}

static char *volatile handler_frame;

UNTRACED static void measure(int number)
{
    (void)number;
    handler_frame = __builtin_frame_address(0);
}

UNTRACED static void call_on_small_stack(int number)
{
    const struct node node = {&node, "round", number, "ab"};

    for (int i = 0; i < 20; i++) {
        text("small", "stack");
        walk(&node);
    }
}

/* It has 2K beyond the kernel's own frame, and then a guard page. */
SCENARIO void small_stack(void)
{
    char *const pages =
        mmap(NULL, 3 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = pages + (1 << 16), .ss_size = 1 << 16};

    assert(mprotect(pages, 1 << 16, PROT_NONE) == 0 && sigaltstack(&stack, NULL) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = measure, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    stack.ss_size += 2048 - (size_t)(handler_frame - (char *)stack.ss_sp);
    assert(sigaltstack(&stack, NULL) == 0);
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = call_on_small_stack, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

TRACED void lists(const struct node *a, const struct node *b, const struct node *c)
{
    __asm__ volatile("" : : "r"(a), "r"(b), "r"(c));
}

/* No two nodes are near enough to share a copy. */
SCENARIO void far_apart(void)
{
    static struct {
        _Alignas(512) struct node node;
    } all[9];

    for (int i = 0; i < 9; i++)
        all[i].node = (struct node){.next = i < 6 ? &all[i + 3].node : NULL, .number = i};
    for (int i = 0; i < 20; i++)
        lists(&all[0].node, &all[1].node, &all[2].node);
}

SCENARIO void many(void)
{
    for (int i = 0; i < 200000; i++)
        text("one", "of many");
}

SCENARIO void below_stack(void)
{
    const uintptr_t low = ((uintptr_t)__builtin_frame_address(0) - (2 << 20)) & ~(uintptr_t)0xffff;

    assert(msync((void *)low, 1, MS_ASYNC) != 0);
    text("below", (const char *)low);
    assert(msync((void *)low, 1, MS_ASYNC) != 0);
}

SCENARIO void unset(void)
{
    struct node *const node = malloc(sizeof *node);

    for (int i = 0; i < 20; i++) {
        walk(node);
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): that is the test */
        text("unset", node->name);
        text("unset", (const char *)node);
    }
    free(node);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): so is this */
    walk(node);
}
