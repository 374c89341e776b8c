/* Scenarios that start, stop and patch tracing themselves. */
#include "scenario.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sled/sled.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define MUST(call)      \
    do {                \
        if ((call) < 0) \
            abort();    \
    } while (0)

#define code_of(function) ((const unsigned char *)(uintptr_t)(function))

TRACED int leaf(int x)
{
    return x + 1;
}

TRACED int branch(int x)
{
    return leaf(x) * 2;
}

TRACED int forward(long x)
{
    return leaf((int)x);
}

UNTRACED static void repeat(int times)
{
    while (times--)
        branch(times);
}

UNTRACED static void show(const char *what, long result)
{
    printf("%s %ld %s\n", what, result, result < 0 ? strerrorname_np(errno) : "-");
}

SCENARIO void twice(void)
{
    repeat(1);
    MUST(sled_start("output=first.sled quiet=1"));
    repeat(2);
    MUST(sled_stop());
    repeat(3);
    MUST(sled_start("output=second.sled quiet=1 only=leaf"));
    repeat(4);
    MUST(sled_stop());
}

SCENARIO void restores(void)
{
    unsigned char before[32];

    memcpy(before, code_of(branch), sizeof before);
    MUST(sled_start(getenv("START")));
    printf("%s ", memcmp(before, code_of(branch), sizeof before) ? "patched" : "original");
    repeat(1);
    MUST(sled_stop());
    printf("%s\n", memcmp(before, code_of(branch), sizeof before) ? "patched" : "original");
}

SCENARIO void refusals(void)
{
    show("stop", sled_stop());
    show("patch", sled_patch("leaf"));
    show("start", sled_start("ouput=x"));
    show("start", sled_start("output=missing/x"));
    show("start", sled_start("output=trace.sled quiet=1"));
    show("start", sled_start(NULL));
    show("patch", sled_patch("leef"));
    show("patch_id", sled_patch_id(sled_max_function_id() + 1));
}

SCENARIO void narrows(void)
{
    repeat(1);
    show("unpatched", sled_unpatch("lea?,forward"));
    repeat(10);
    MUST(sled_patch_id(sled_function_at(leaf)));
    MUST(sled_unpatch_id(sled_function_matching("branch", 0)));
    repeat(100);
    NOT_A_TAIL_CALL();
}

TRACED void unpatch_self(void)
{
    MUST(sled_unpatch("unpatch_self"));
    leaf(1);
    NOT_A_TAIL_CALL();
}

SCENARIO void running(void)
{
    unpatch_self();
    branch(1);
    NOT_A_TAIL_CALL();
}

static sem_t entered, released;

TRACED void waits(void)
{
    sem_post(&entered);
    sem_wait(&released);
    NOT_A_TAIL_CALL();
}

UNTRACED static void *wait_once(void *unused)
{
    waits();
    sem_post(&entered);
    sem_wait(&released);
    return unused;
}

SCENARIO void drains(void)
{
    unsigned char before[256];
    struct sled_function_info info = {.size = sizeof info};
    pthread_t thread;

    MUST(sled_describe_function(sled_function_at(waits), &info));
    assert(info.code_size <= sizeof before);
    memcpy(before, code_of(waits), info.code_size);
    MUST(sled_start("mode=itt only=waits,branch"));
    pthread_create(&thread, NULL, wait_once, NULL);
    sem_wait(&entered);
    MUST(sled_stop());
    repeat(1);
    printf("%s ", memcmp(before, code_of(waits), info.code_size) ? "patched" : "original");
    sem_post(&released);
    sem_wait(&entered);
    printf("%s\n", memcmp(before, code_of(waits), info.code_size) ? "patched" : "original");
    sem_post(&released);
    pthread_join(thread, NULL);
}

static volatile int finished;
static _Thread_local long balance;
static long entries;

UNTRACED static void count(const struct sled_call *call, void *data)
{
    (void)data;
    balance += call->kind == SLED_CALL_ENTRY ? 1 : -1;
    assert(balance >= 0);
    __atomic_add_fetch(&entries, call->kind == SLED_CALL_ENTRY ? 1 : -1, __ATOMIC_RELAXED);
}

UNTRACED static void *churn(void *unused)
{
    while (!finished)
        repeat(10);
    return unused;
}

SCENARIO void cycles(void)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int round = 0; round < 45; round++) {
        if (round % 3 == 2)
            MUST(sled_set_handler(count, NULL) + sled_patch("leaf,branch"));
        else
            MUST(sled_start(round % 3 ? "mode=itt skip=cycles"
                                      : "mode=trace output=cycle.sled quiet=1"));
        usleep(200);
        MUST(sled_unpatch("branch") + sled_patch("branch"));
        MUST(sled_stop());
    }
    finished = 1;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("%ld open\n", entries);
}

static jmp_buf target;

TRACED void jumps(const char *text)
{
    longjmp(target, text != NULL);
}

TRACED void prints(const struct sled_call *call, void *prefix)
{
    static const char *const kinds[] = {"entry", "exit", "tail", "unwound"};
    struct sled_function_info info = {.size = sizeof info};

    MUST(sled_describe_function(call->id, &info));
    printf("%s%s %s", (const char *)prefix, kinds[call->kind], info.name);
    if (call->has_argument)
        printf(" %d", (int)call->argument);
    puts("");
    leaf(0);
    errno = EDOM;
}

SCENARIO void handled(void)
{
    MUST(sled_set_handler(prints, "> "));
    branch(1);
    MUST(sled_patch("*"));
    errno = 0;
    branch(2);
    forward(3);
    assert(errno == 0);
    if (!setjmp(target))
        jumps((const char *)4);
    MUST(sled_set_handler(NULL, NULL));
    branch(5);
    NOT_A_TAIL_CALL();
}

SCENARIO void lists(void)
{
    void *library = dlopen("./library.so", RTLD_NOW);
    const uint32_t run = sled_function_at((const char *)dlsym(library, "run") + 1);
    struct sled_function_info info = {.size = sizeof info};

    for (uint32_t id = 1; id <= sled_max_function_id(); id++) {
        Dl_info where;

        MUST(sled_describe_function(id, &info));
        assert(sled_function_at(info.address) == id && dladdr(info.address, &where));
        fprintf(stderr, "%s %u 0x%lx %zu %s\n", strrchr(info.module, '/') + 1, info.module_id,
                (unsigned long)((const char *)info.address - (const char *)where.dli_fbase),
                info.code_size, info.name);
    }
    assert(sled_function_matching("module:library.so", run - 1) == run && !sled_function_at(puts));
    MUST(sled_start("output=trace.sled quiet=1 skip=*"));
    show("patched", sled_patch("module:library.so"));
    ((int (*)(void))dlsym(library, "run"))();
    dlclose(library);
    show("describe", sled_describe_function(run, &info));
}

static ucontext_t scheduler, fiber;

TRACED void yields(void)
{
    for (;;) {
        leaf(0);
        swapcontext(&fiber, &scheduler);
    }
}

SCENARIO void parked(void)
{
    static char stack[1 << 16];

    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, yields, 0);
    MUST(sled_start("output=first.sled quiet=1"));
    swapcontext(&scheduler, &fiber);
    MUST(sled_stop());
    MUST(sled_start("output=second.sled quiet=1 only=leaf"));
    swapcontext(&scheduler, &fiber);
}

SCENARIO void forks(void)
{
    MUST(sled_start("output=trace.sled quiet=1"));
    if (fork() == 0) {
        MUST(sled_stop());
        MUST(sled_start("output=child.sled quiet=1"));
        repeat(2);
        exit(0);
    }
    wait(NULL);
    repeat(1);
}
