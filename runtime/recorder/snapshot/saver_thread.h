/* The thread that saves incidents, and ends once none is waiting. It is a bare one that libc never
   knows of: it can be started from any sled, takes the program's present credentials, and cannot
   keep the process alive. So nothing that it calls may use thread-local storage. */
#ifndef SLED_RECORDER_SNAPSHOT_SAVER_THREAD_H
#define SLED_RECORDER_SNAPSHOT_SAVER_THREAD_H

#include <stdbool.h>
#include <stdint.h>

/* Changed under LOCK_STORE. */
extern __attribute__((visibility("hidden"))) struct saver_state {
    uint32_t hurries; /* a futex */
    bool running;     /* a saver will find what is added */
} saver_state;

/* The thread's body. Its starter has called session_enter for it. */
void saver_thread_run(void *unused);

/* In its place, on a thread of the program's. */
void saver_thread_stand_in(void);

#endif
