/* The program behind the samples: a tail call, a longjmp, a thread, annotations and generated code,
   each a known number of times. */
#include <pthread.h>
#include <setjmp.h>
#include <sled/jit.h>
#include <sled/sled.h>

#define KEPT __attribute__((noipa))

static jmp_buf back;

static KEPT int leaf(int value)
{
    return value + 1;
}

static KEPT int forward(int value)
{
    return leaf(value);
}

static KEPT int serve(int request)
{
    SLED_SCOPE("order");
    SLED_COUNTER("served", request);
    return forward(request) + leaf(request);
}

static KEPT void give_up(void)
{
    longjmp(back, 1);
}

static KEPT void *worker(void *unused)
{
    sled_thread_set_name("worker");
    SLED_MARKER("ready");
    return leaf(0) ? unused : &back;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    for (int request = 1; request <= 3; request++)
        serve(request);
    if (!setjmp(back))
        give_up();
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    sled_jit_register_code(1, "generated", argv, 16);
    return argc > 1 && sled_snapshot(argv[1]) != 0;
}
