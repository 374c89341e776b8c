/* Leaves calls without returning from them, and then makes others. */
#include "scenario.h"

#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <unistd.h>

enum Way {
    LONGJMP,
    SIGLONGJMP,
    THROW,
    EXIT_THREAD,
    AWAIT_CANCEL
};

struct Bulky {
    long words[64];
};

static jmp_buf target;
static sigjmp_buf signal_target;
static volatile size_t alloca_size = 3000;

extern "C" {
TRACED void leaf()
{
}

TRACED void inner(Way way)
{
    if (way == LONGJMP)
        longjmp(target, 1);
    if (way == SIGLONGJMP)
        siglongjmp(signal_target, 1);
    if (way == THROW)
        throw 1;
    if (way == EXIT_THREAD)
        pthread_exit(nullptr);
    for (;;)
        pause();
}

TRACED void outer(Way way)
{
    FRAME_OF(200);
    inner(way);
    NOT_A_TAIL_CALL();
}

TRACED void large()
{
    FRAME_OF(4096);
    leaf();
    NOT_A_TAIL_CALL();
}

TRACED int compare(const void *, const void *)
{
    return 0;
}

TRACED void by_value(Bulky)
{
}
}

#define AFTER_EACH_WAY(...)           \
    if (!setjmp(target))              \
        outer(LONGJMP);               \
    __VA_ARGS__;                      \
    if (!sigsetjmp(signal_target, 1)) \
        outer(SIGLONGJMP);            \
    __VA_ARGS__;                      \
    try {                             \
        outer(THROW);                 \
    } catch (int) {                   \
    }                                 \
    __VA_ARGS__;                      \
    NOT_A_TAIL_CALL()

#define BOTH_KINDS(name, call)                 \
    SCENARIO void name()                       \
    {                                          \
        AFTER_EACH_WAY(call);                  \
    }                                          \
    extern "C" UNTRACED void untraced_##name() \
    {                                          \
        AFTER_EACH_WAY(call);                  \
    }

static int pair[2];
static Bulky bulky;

/* Each of these calls starts at another distance below the frames that were left. */
BOTH_KINDS(then_large, large())
BOTH_KINDS(then_qsort, qsort(pair, 2, sizeof *pair, compare))
BOTH_KINDS(then_arguments, by_value(bulky))
BOTH_KINDS(then_alloca, __asm__ volatile("" : : "r"(alloca(alloca_size))); leaf())

struct Cleanup {
    __attribute__((always_inline)) ~Cleanup()
    {
        large();
    }
};

SCENARIO void passes_on()
{
    const Cleanup cleanup;

    try {
        outer(THROW);
    } catch (...) {
        leaf();
        throw;
    }
}

SCENARIO void rethrow()
{
    try {
        passes_on();
    } catch (int) {
        leaf();
    }
    NOT_A_TAIL_CALL();
}

SCENARIO void *worker(void *way)
{
    const Cleanup cleanup;

    outer(*static_cast<Way *>(way));
    return nullptr;
}

SCENARIO void end_threads()
{
    static Way ways[] = {EXIT_THREAD, AWAIT_CANCEL};

    for (Way &way : ways) {
        pthread_t thread;
        void *result = nullptr;

        pthread_create(&thread, nullptr, worker, &way);
        if (way == AWAIT_CANCEL)
            pthread_cancel(thread);
        pthread_join(thread, &result);
        assert(result == (way == AWAIT_CANCEL ? PTHREAD_CANCELED : nullptr));
    }
}

SCENARIO void descend(int levels)
{
    if (levels > 1)
        descend(levels - 1);
    NOT_A_TAIL_CALL();
}

SCENARIO void deep()
{
    descend(100000);
    leaf();
    NOT_A_TAIL_CALL();
}
