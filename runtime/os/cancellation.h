/* Keeps a thread from being cancelled inside outside code, which would be left half done. */
#ifndef SLED_OS_CANCELLATION_H
#define SLED_OS_CANCELLATION_H

#include <pthread.h>

/* What the program had chosen, as far as that has been changed. */
struct cancellation {
    int state;
    int type;
};

#define NO_CANCELLATION ((struct cancellation){PTHREAD_CANCEL_DISABLE, PTHREAD_CANCEL_DEFERRED})

/* `held` starts as NO_CANCELLATION; holding it again does nothing. Disabling alone is not enough:
   glibc heeds only the type once an asynchronous cancellation's signal is on its way. */
static inline void cancellation_hold(struct cancellation *held)
{
    if (held->type == PTHREAD_CANCEL_DEFERRED)
        pthread_setcanceltype(PTHREAD_CANCEL_DEFERRED, &held->type);
    if (held->state == PTHREAD_CANCEL_DISABLE)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &held->state);
}

static inline void cancellation_restore(struct cancellation held)
{
    if (held.state != PTHREAD_CANCEL_DISABLE)
        pthread_setcancelstate(held.state, NULL);
    if (held.type != PTHREAD_CANCEL_DEFERRED)
        pthread_setcanceltype(held.type, NULL);
}

#endif
