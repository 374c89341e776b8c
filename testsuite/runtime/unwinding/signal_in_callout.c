/* Signals and cancellations that come while a collector or a handler is being called. */
#include "scenario.h"

#include <pthread.h>
#include <signal.h>
#include <sled/sled.h>
#include <unistd.h>

#define CALLS_IN_HANDLER 1000

static volatile int sink, heard;

TRACED int leaf(int n)
{
    return n + 1;
}

UNTRACED static void without_sleds(int number)
{
    for (int i = 0; i < CALLS_IN_HANDLER; i++)
        sink += leaf(number);
}

TRACED static void with_sleds(int number)
{
    without_sleds(number);
    NOT_A_TAIL_CALL();
}

UNTRACED static void interrupt_once(const struct sled_call *call, void *unused)
{
    (void)unused;
    /* The first call takes the slow path, which keeps signals out. */
    if (call->kind == SLED_CALL_ENTRY && ++heard == 2)
        raise(SIGUSR1);
}

UNTRACED static void interrupt_handler(void (*handler)(int))
{
    signal(SIGUSR1, handler);
    sled_set_handler(interrupt_once, NULL);
    sled_patch("leaf,with_sleds");
    sink += leaf(0);
    sink += leaf(0);
    sled_set_handler(NULL, NULL);
    printf("%d\n", heard);
}

SCENARIO void traced_handler(void)
{
    interrupt_handler(with_sleds);
}

SCENARIO void untraced_handler(void)
{
    interrupt_handler(without_sleds);
}

TRACED void spin(int depth)
{
    FRAME_OF(64);
    while (!depth) /* NOLINT(bugprone-infinite-loop): until it is cancelled */
        sink += leaf(sink);
    spin(depth - 1);
    NOT_A_TAIL_CALL();
}

TRACED void *victim(void *depth)
{
    /* NOLINTNEXTLINE(concurrency-thread-canceltype-asynchronous, cert-pos47-c): the case at hand */
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    spin(*(const int *)depth);
    return NULL;
}

SCENARIO void cancelled(void)
{
    for (int i = 0; i < 60; i++) {
        pthread_t thread;
        int depth = i % 3;

        sink = 0;
        pthread_create(&thread, NULL, victim, &depth);
        while (!sink)
            usleep(100);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
}
