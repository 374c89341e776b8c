/* The wrappers of mutexes and rwlocks. */
#ifndef SLED_BLOCKING_LOCKS_H
#define SLED_BLOCKING_LOCKS_H

#include "blocking/wrapper.h"

extern const struct wrapper_table lock_wrappers;

/* As ordinary code, before any of them runs. */
void locks_prepare(void);

#endif
