/* Fibers, by swapcontext or, with -DBY_HAND, by a switch in assembly. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_SIZE = 4 << 10,
    MANY = 2000
};

#ifdef BY_HAND
typedef void *context;

void swap(context *from, context *to);
__attribute__((visibility("hidden"))) void start_fiber(void);

/* In words below the top of a new stack: all that `swap` pops, and where it finds the function. */
#ifdef __aarch64__
enum {
    SAVED = 12,
    FUNCTION = 12
};

__asm__(".pushsection .text\n"
        ".macro each op\n.irp n, 19,20,21,22,23,24,25,26,27,28,29,30\n"
        "\\op x\\n, [sp, #8 * (\\n - 19)]\n.endr\n.endm\n"
        "swap: sub sp, sp, #96; each str; mov x2, sp; str x2, [x0]\n"
        "ldr x2, [x1]; mov sp, x2; each ldr; add sp, sp, #96; ret\n"
        "start_fiber: blr x19; brk #0\n.popsection");
#else
enum {
    SAVED = 7,
    FUNCTION = 2
};

__asm__(".pushsection .text\n"
        "swap: .irp r, rbx, rbp, r12, r13, r14, r15\npush %\\r\n.endr\n"
        "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx\npop %\\r\n.endr\nret\n"
        "start_fiber: call *%rbx; ud2\n.popsection");
#endif

UNTRACED static void prepare(context *fiber, char *stack, void (*function)(void))
{
    void (**top)(void) = (void (**)(void))(stack + STACK_SIZE);

    memset(top - SAVED, 0, SAVED * sizeof *top);
    top[-1] = start_fiber;
    top[-FUNCTION] = function;
    *fiber = top - SAVED;
}
#else
typedef ucontext_t context;

#define swap swapcontext

UNTRACED static void prepare(context *fiber, void *stack, void (*function)(void))
{
    getcontext(fiber);
    fiber->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    makecontext(fiber, function, 0);
}
#endif

static context scheduler, fibers[MANY], *running;
static _Alignas(16) char stacks[MANY][STACK_SIZE];

TRACED static void leaf(void)
{
}

TRACED static void yield(void)
{
    swap(running, &scheduler);
    NOT_A_TAIL_CALL();
}

TRACED static void even(void)
{
    for (;;) {
        leaf();
        yield();
    }
}

/* Makes a call as soon as it is resumed, with no return in between. */
TRACED static void odd(void)
{
    FRAME_OF(1000);
    for (;;) {
        leaf();
        swap(running, &scheduler);
    }
}

TRACED static void resume(context *fiber)
{
    running = fiber;
    swap(&scheduler, running);
    leaf();
    NOT_A_TAIL_CALL();
}

UNTRACED static void take_turns(char (*memory)[STACK_SIZE], int count, int first)
{
    for (int i = 0; i < count; i++)
        prepare(&fibers[i], memory[i], (i + first) % 2 ? odd : even);
    /* From both ends, so that some start above a known stack and some below. */
    for (int turn = 0; turn < 3; turn++)
        for (int i = 0; i < count; i++)
            resume(&fibers[i % 2 ? count - i : i]);
}

SCENARIO void adjacent(void)
{
    take_turns(stacks, 4, 0);
    NOT_A_TAIL_CALL();
}

SCENARIO void many(void)
{
    take_turns(stacks, MANY, 0);
    NOT_A_TAIL_CALL();
}

SCENARIO void local(void)
{
    _Alignas(16) char memory[4][STACK_SIZE];

    take_turns(memory, 4, 0);
    NOT_A_TAIL_CALL();
}

SCENARIO void reused(void)
{
    for (int round = 0; round < 20; round++)
        take_turns(stacks, 4, round / 2);
    NOT_A_TAIL_CALL();
}

UNTRACED static void *resume_all(void *unused)
{
    for (int i = 0; i < 4; i++)
        resume(&fibers[i]);
    return unused;
}

SCENARIO void moving(void)
{
    take_turns(stacks, 4, 0);
    for (int turn = 0; turn < 3; turn++) {
        pthread_t thread;

        pthread_create(&thread, NULL, resume_all, NULL);
        pthread_join(thread, NULL);
    }
}

UNTRACED static void *resume_unseen(void *unused)
{
    for (running = fibers; running < fibers + 4; running++)
        swap(&scheduler, running);
    return unused;
}

/* No sled fires on a thread between its leaving the last fiber and another thread's taking it. */
SCENARIO void moving_unseen(void)
{
    take_turns(stacks, 4, 0);
    for (int turn = 0; turn < 3; turn++) {
        pthread_t thread;

        resume_unseen(NULL);
        pthread_create(&thread, NULL, resume_unseen, NULL);
        pthread_join(thread, NULL);
    }
}

TRACED static void on_signal(int number)
{
    (void)number;
    leaf();
    NOT_A_TAIL_CALL();
}

TRACED static void signalled(void)
{
    for (;;) {
        raise(SIGUSR1);
        yield();
    }
}

/* Each stack is unmapped with calls still open, and the next is a little further on. */
SCENARIO void unmapped(void)
{
    enum {
        SIZE = 64 << 10
    };

    signal(SIGUSR1, on_signal);
    for (size_t round = 0; round < 10; round++) {
        char *memory = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        prepare(fibers, memory + SIZE - STACK_SIZE - round % 5 * 4096, signalled);
        resume(fibers);
        resume(fibers);
        munmap(memory, SIZE);
    }
}
