/* Tasks that begin in one function and end in another, among the other kinds of annotation. */
#include <pthread.h>
#include <sled/sled.h>

#define KEPT __attribute__((noipa))

KEPT static void open_phase(void)
{
    SLED_TASK_BEGIN("phase");
    sled_frame_begin(NULL);
    __asm__ volatile("");
}

KEPT static void close_phase(void)
{
    sled_frame_end(NULL);
    SLED_TASK_END();
    __asm__ volatile("");
}

KEPT static void step(int round)
{
    SLED_COUNTER("round", round);
}

static void *worker(void *unused)
{
    SLED_TASK_BEGIN("forgotten");
    SLED_TASK_BEGIN("forgotten too");
    return unused;
}

int main(void)
{
    pthread_t thread;

    for (int round = 0; round < 3; round++) {
        open_phase();
        step(round);
        close_phase();
    }
    if (pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    SLED_MARKER("joined");
    sled_metadata_double(NULL, SLED_SCOPE_MARKER, sled_string_create("ratio"), 0.25);
    sled_pause();
    step(3);
    sled_resume();
    sled_unpatch("step");
    return 0;
}
