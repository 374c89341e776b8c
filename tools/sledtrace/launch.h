/* Runs the command that `sledtrace record` was given. */
#ifndef SLED_TOOLS_LAUNCH_H
#define SLED_TOOLS_LAUNCH_H

#include <stdint.h>
#include <sys/types.h>

struct launch_result {
    pid_t pid;
    int status;      /* as from wait */
    uint64_t end_ns; /* on CLOCK_MONOTONIC */
};

/* Runs it with SLED_OPTIONS set, calling `glance` many times a second meanwhile. If it cannot be
   run, ends the tool with a shell's status for that. */
struct launch_result launch(char *const *command, const char *sled_options,
                            void (*glance)(void *argument), void *argument);

#define LAUNCH_ITT_VARIABLE "INTEL_LIBITTNOTIFY64"

/* The ITT collector that the user has named, unless it is Sled's; otherwise NULL. */
const char *launch_other_collector(void);

#endif
