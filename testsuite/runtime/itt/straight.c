/* Cancellations that meet a collector, and a handler that has sleds of its own. */
#include "scenario.h"
#include "waiting.h"

#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sled/sled.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CALLS = 2000,
    VICTIMS = 200,
};

static volatile int sink;

TRACED int leaf(int n)
{
    return n + 1;
}

UNTRACED static void *call_until_cancelled(void *type)
{
    sink = leaf(leaf(sink));
    if (getenv("LATE_LIBRARY") && !dlopen(getenv("LATE_LIBRARY"), RTLD_LAZY))
        abort();
    pthread_setcanceltype(*(const int *)type, NULL);
    for (;;) {
        sink = leaf(sink);
        pthread_testcancel();
    }
    return NULL;
}

/* Nothing imports pthread_cancel, so the runtime cannot know that it is coming. */
UNTRACED static void cancel(pthread_t thread)
{
    ((__typeof__(pthread_cancel) *)dlsym(RTLD_DEFAULT, "pthread_cancel"))(thread);
}

UNTRACED static void test_without_sleds(int number)
{
    (void)number;
    pthread_testcancel();
}

TRACED static void test_with_sleds(int number)
{
    test_without_sleds(number);
}

UNTRACED static void join(pthread_t thread)
{
    void *result = NULL;

    pthread_join(thread, &result);
    if (result != PTHREAD_CANCELED)
        abort();
}

UNTRACED static void cancel_inside(int type, void (*interruption)(int))
{
    void *collector = dlopen(getenv("INTEL_LIBITTNOTIFY64"), RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(read) **callback = dlsym(collector, "wait_by");
    int inside[2], go_on[2];
    pthread_t thread;
    char byte = 0;

    if (callback)
        *callback = read;
    if (pipe(inside) || pipe(go_on) || dup2(inside[1], INSIDE_WRITER) < 0 ||
        dup2(go_on[0], GO_ON_READER) < 0)
        abort();
    pthread_create(&thread, NULL, call_until_cancelled, &type);
    if (read(inside[0], &byte, 1) != 1)
        abort();
    cancel(thread);
    if (interruption) {
        signal(SIGUSR1, interruption);
        pthread_kill(thread, SIGUSR1);
    }
    usleep(20000); /* for it to act, if it is going to */
    if (write(go_on[1], &byte, 1) != 1)
        abort();
    join(thread);
    puts("cancelled");
}

SCENARIO void deferred(void)
{
    cancel_inside(PTHREAD_CANCEL_DEFERRED, NULL);
}

SCENARIO void asynchronous(void)
{
    cancel_inside(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
}

SCENARIO void in_traced_handler(void)
{
    cancel_inside(PTHREAD_CANCEL_DEFERRED, test_with_sleds);
}

SCENARIO void in_plain_handler(void)
{
    cancel_inside(PTHREAD_CANCEL_DEFERRED, test_without_sleds);
}

/* One that was lost would leave its thread running. */
SCENARIO void many_victims(void)
{
    for (int i = 0; i < VICTIMS; i++) {
        int type = PTHREAD_CANCEL_DEFERRED;
        pthread_t thread;

        sink = 0;
        pthread_create(&thread, NULL, call_until_cancelled, &type);
        while (sink < 3)
            usleep(50);
        cancel(thread);
        join(thread);
    }
}

static int leaves, signals, others;

TRACED static void on_signal(int number)
{
    sink = number;
}

TRACED static void count(const struct sled_call *call)
{
    if (call->kind != SLED_CALL_ENTRY)
        return;
    if (call->id == sled_function_at(on_signal))
        signals++;
    else if (call->id != sled_function_at(leaf))
        others++;
    else if (++leaves % 500 == 0)
        raise(SIGUSR1);
}

TRACED static void far_below(const struct sled_call *call)
{
    char filled[8192] = {0};

    __asm__ volatile("" : : "r"(filled) : "memory");
    count(call);
    NOT_A_TAIL_CALL();
}

TRACED static void on_call(const struct sled_call *call, void *is_deep)
{
    if (is_deep)
        far_below(call);
    else
        count(call);
}

UNTRACED static void call_with_handler(void *is_deep)
{
    signal(SIGUSR1, on_signal);
    sled_set_handler(on_call, is_deep);
    sled_patch("*");
    for (int i = 0; i < CALLS; i++)
        sink = leaf(i);
    sled_set_handler(NULL, NULL);
    printf("%d %d %d\n", leaves, signals, others);
}

SCENARIO void shallow_handler(void)
{
    call_with_handler(NULL);
}

SCENARIO void deep_handler(void)
{
    call_with_handler(&leaves);
}

static sigjmp_buf way_out;

UNTRACED static void jump_out(int number)
{
    siglongjmp(way_out, number);
}

UNTRACED static void raise_once(const struct sled_call *call, void *unused)
{
    (void)call, (void)unused;
    if (signals++ == 10)
        raise(SIGUSR1);
}

/* Its frame covers that of the call that was cut short, and leaves it as it was. */
UNTRACED static void call_from_below(void)
{
    FRAME_OF(16384);
    sink = leaf(sink);
}

/* No sled is reached above the call that was cut short. */
UNTRACED void unseen_jump(void)
{
    signal(SIGUSR1, jump_out);
    sled_set_handler(raise_once, NULL);
    sled_patch("leaf");
    if (!sigsetjmp(way_out, 1))
        for (;;)
            sink = leaf(sink);
    call_from_below();
}
