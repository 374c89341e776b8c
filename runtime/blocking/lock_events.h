/* The events of locks: who waits for one, and who ends that wait. */
#ifndef SLED_BLOCKING_LOCK_EVENTS_H
#define SLED_BLOCKING_LOCK_EVENTS_H

#include "blocking/lock_words.h"
#include "recorder/libcall.h"

/* Both come before the real call, so that a hang shows the wait, and a wake precedes its effect. */
void note_lock_wait(const struct libcall *call, enum sled_lock_kind kind, const void *lock,
                    int holder, const pthread_mutex_t *released);
void note_wake(enum sled_lock_kind kind, const void *lock, uint32_t count);

bool mutex_is_mine(const pthread_mutex_t *mutex);

/* A wake, if unlocking the mutex now would let a waiter have it. */
void note_mutex_release(const pthread_mutex_t *mutex);

/* C11's functions have codes of their own. */
int error_of_c11(int code);

#endif
