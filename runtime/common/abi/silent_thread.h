/* The body of a SILENT_THREAD chunk: the open calls of a thread that was there as the session began
   in a running process, and has had no event. A later chunk for the same tid replaces an earlier,
   and a reader ignores them all if a THREAD chunk has that tid. */
#ifndef SLED_COMMON_ABI_SILENT_THREAD_H
#define SLED_COMMON_ABI_SILENT_THREAD_H

#include "common/abi/portable.h"

enum sled_silence {
    SLED_SILENCE_SEEN = 1,
    SLED_SILENCE_RUNNING, /* it never stood still for long enough to be unwound */
    SLED_SILENCE_HIDDEN,  /* /proc does not tell the process where its threads are */
    SLED_SILENCE_OVER,    /* it has ended, or has had an event: there is nothing to show */
};

/* Then `count` 32-bit function ids, outermost first, and zeros up to a multiple of 8. As in an OPEN
   event, an id of 0 stands for callers that could not be found. */
struct sled_silent_thread {
    uint64_t ticks; /* the calls have been open at least since then */
    uint32_t tid;
    uint32_t silence; /* enum sled_silence */
    uint32_t count;
    uint32_t reserved;
    char name[16]; /* ends with a NUL */
};
SLED_ASSERT_SIZE(struct sled_silent_thread, 40);

#endif
