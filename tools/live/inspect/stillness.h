/* Tells whether a thread has run between two looks, without disturbing it. */
#ifndef SLED_TOOLS_LIVE_INSPECT_STILLNESS_H
#define SLED_TOOLS_LIVE_INSPECT_STILLNESS_H

#include "live/tracee.h"

struct stillness {
    long switches; /* how often it had left a processor, before the look */
    struct thread_sight sight;
};

struct stillness stillness_begin(pid_t thread);

/* Whether it has been blocked in the same place ever since. */
bool stillness_holds(pid_t thread, const struct stillness *since);

/* Whether both are of a thread that is blocked, in the same call from the same place. */
bool sights_agree(const struct thread_sight *one, const struct thread_sight *other);

#endif
