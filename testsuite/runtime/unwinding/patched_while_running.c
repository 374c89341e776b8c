/* A thread is inside a library's function before any constructor has run, and so before patching.
 */
#include "traced.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>

enum stage {
    STARTING,
    WAITING,
    PATCHED
};

void leaf(void);
void waits(_Atomic enum stage *stage);

#ifdef LIBRARY
TRACED void leaf(void)
{
}

TRACED void waits(_Atomic enum stage *stage)
{
    jmp_buf here;

    for (*stage = WAITING; *stage != PATCHED;)
        sched_yield();
    if (!setjmp(here))
        leaf();
}
#else
static _Atomic enum stage stage;
static pthread_t thread;

TRACED static void *worker(void *unused)
{
    waits(&stage);
    leaf();
    return unused;
}

UNTRACED static void start(void)
{
    pthread_create(&thread, NULL, worker, NULL);
    while (stage != WAITING)
        sched_yield();
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = start;

int main(void)
{
    stage = PATCHED;
    return pthread_join(thread, NULL) != 0;
}
#endif
