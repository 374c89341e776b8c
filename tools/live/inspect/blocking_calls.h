/* The system calls, and the functions of the C library, in which threads wait. */
#ifndef SLED_TOOLS_LIVE_INSPECT_BLOCKING_CALLS_H
#define SLED_TOOLS_LIVE_INSPECT_BLOCKING_CALLS_H

#include "live/inspect/scene.h"

struct blocking_call {
    const char *name;
    enum wait_kind kind;
};

/* Each is NULL for one that it does not know. The second knows glibc's inner names too. */
const struct blocking_call *blocking_system_call(long number);
const struct blocking_call *blocking_function(const char *linker_name);

/* Without the prefix that glibc's other names for a function have. */
const char *blocking_public_name(const char *linker_name);

/* The function that waits for this with no time limit, if it is one that leaves no name in a
   stripped libc; or NULL. */
const char *blocking_usual_function(enum wait_kind kind);

#endif
