/* The threads that the runtime keeps for itself. They are libc's, so that they change user with the
   program. They take none of its signals, and do not keep it alive. */
#ifndef SLED_LIFECYCLE_OWN_THREAD_H
#define SLED_LIFECYCLE_OWN_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Static, with the first three set. */
struct own_thread {
    const char *name;
    void (*body)(void);
    void (*wake)(void); /* has the body look at own_thread_may_be_last again */
    /* If set, the thread runs this first, and own_thread_await waits for it. */
    void (*prepare)(void);
    pthread_key_t starter_key;
    bool has_key;
    sigset_t starter_mask;
    bool starter_has_ended;
    bool is_last;
    uint32_t tid; /* of its latest start, once that runs */
};

/* Before the first start, since it uses the loader. */
void own_threads_prepare(void);

/* As ordinary code. Returns 0 or an error number. */
int own_thread_start(struct own_thread *thread);

/* Waits until it runs, and so has its own name instead of its starter's. */
void own_thread_await(const struct own_thread *thread);

/* While the thread that started it lives, it is not the last. From then on its body must ask
   own_thread_is_last from time to time, and return if so: libc then ends the process. */
bool own_thread_may_be_last(const struct own_thread *thread);
bool own_thread_is_last(struct own_thread *thread);

/* Keeps the caller's calls out of the trace, as when libc uses the program's allocator. */
void own_thread_ignore_calls(void);

/* Whether ThreadSanitizer is present, and does not know of these threads. */
bool own_threads_are_unseen_by_tsan(void);

#endif
