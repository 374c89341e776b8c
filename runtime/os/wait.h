/* Waiting for a word to change, and for threads to end. None of it opens a file. */
#ifndef SLED_OS_WAIT_H
#define SLED_OS_WAIT_H

#include "os/system.h"

/* Sleeps while `*word` is `value`, until woken, or until CLOCK_MONOTONIC reaches `deadline_ns`. It
   may return early. */
void wait_while(const uint32_t *word, uint32_t value, uint64_t deadline_ns);
void wait_wake_all(const uint32_t *word);

enum main_thread_state {
    MAIN_THREAD_LIVES,
    MAIN_THREAD_HAS_ENDED,
    MAIN_THREAD_UNKNOWN,
};

enum main_thread_state main_thread_state(void);

/* As the kernel counts them, with a main thread that has ended; 0 if there is no telling. */
uint64_t process_thread_count(void);

#endif
