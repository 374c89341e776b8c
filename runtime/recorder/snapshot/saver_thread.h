/* The thread that saves queued snapshots, and ends once there are none. It is a bare one that libc
   never knows of: it can be started from any sled, takes the program's present credentials, and
   cannot keep the process alive. So nothing that it calls may use thread-local storage. */
#ifndef SLED_RECORDER_SNAPSHOT_SAVER_THREAD_H
#define SLED_RECORDER_SNAPSHOT_SAVER_THREAD_H

#include "recorder/snapshot/snapshot.h"

enum {
    SAVER_QUEUE_SIZE = 64,
};

/* Under LOCK_STORE. */
extern __attribute__((visibility("hidden"))) struct saver_queue {
    struct snapshot_request requests[SAVER_QUEUE_SIZE];
    uint64_t accepted;
    uint64_t taken;
    bool running; /* a saver will find what is added */
} saver_queue;

/* The thread's body. Its starter has called session_enter for it. */
void saver_thread_run(void *unused);

#endif
