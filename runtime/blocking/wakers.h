/* The wrappers of condition variables, semaphores and barriers. */
#ifndef SLED_BLOCKING_WAKERS_H
#define SLED_BLOCKING_WAKERS_H

#include "blocking/wrapper.h"

extern const struct wrapper_table waker_wrappers;

/* As ordinary code, before any of them runs. */
void wakers_prepare(void);

#endif
