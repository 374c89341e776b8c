/* Says which coroutine each call of an actor belongs to. See docs/internals/coroutines.md. */
#ifndef SLED_RECORDER_COROUTINES_H
#define SLED_RECORDER_COROUTINES_H

#include "arch/context.h"
#include "program/module.h"

/* Whether any module has had a function to follow. */
extern __attribute__((visibility("hidden"))) bool coroutines_exist;

/* Under LOCK_CONTROL, once the options have given roles: gives one to its actors. False if there
   is no memory. */
bool coroutines_prepare(struct module *module);

/* For a hit of a function_is_coroutine that is still being handled: records it by means of
   `record`, and with it what it says of the coroutine. */
void coroutines_on_sled(struct hit *hit, void (*record)(struct hit *hit));

#endif
