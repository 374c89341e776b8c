/* Why the kernel will not let this process look into another. */
#ifndef SLED_TOOLS_LIVE_REFUSAL_H
#define SLED_TOOLS_LIVE_REFUSAL_H

#include <sys/types.h>

/* After ptrace, or opening /proc/PID/mem, has failed with `error`: the cause and the remedy. Free
   it. */
char *refusal_explain(pid_t thread, int error);

#endif
