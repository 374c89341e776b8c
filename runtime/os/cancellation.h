/* Keeps a thread from being cancelled inside outside code, which would be left half done. */
#ifndef SLED_OS_CANCELLATION_H
#define SLED_OS_CANCELLATION_H

#include <pthread.h>
#include <stdbool.h>

/* What the program had chosen, as far as that has been changed. */
struct cancellation {
    bool was_enabled;
    bool was_asynchronous;
};

#define NO_CANCELLATION ((struct cancellation){false, false})

static inline bool cancellation_is_held(struct cancellation held)
{
    return held.was_enabled || held.was_asynchronous;
}

/* `held` starts as NO_CANCELLATION. Doing this again does nothing, even from a signal handler that
   has interrupted it. */
static inline void cancellation_disable(struct cancellation *held)
{
    int before = PTHREAD_CANCEL_DISABLE;

    if (!held->was_enabled)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    if (before == PTHREAD_CANCEL_ENABLE)
        held->was_enabled = true;
}

/* Disabling alone is not enough: glibc heeds only the type once an asynchronous cancellation's
   signal is on its way. */
static inline void cancellation_hold(struct cancellation *held)
{
    int before = PTHREAD_CANCEL_DEFERRED;

    pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &before);
    if (before == PTHREAD_CANCEL_ASYNCHRONOUS)
        held->was_asynchronous = true;
    cancellation_disable(held);
}

static inline void cancellation_restore(struct cancellation held)
{
    if (held.was_enabled)
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    if (held.was_asynchronous)
        /* NOLINTNEXTLINE(concurrency-thread-canceltype-asynchronous, cert-pos47-c): as it was */
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
}

#endif
