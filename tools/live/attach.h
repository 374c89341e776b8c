/* Carries a command to a process that was started with no options, by ptrace. */
#ifndef SLED_TOOLS_LIVE_ATTACH_H
#define SLED_TOOLS_LIVE_ATTACH_H

#include "common/abi/control.h"

#include <sys/types.h>

enum attach_outcome {
    ATTACH_ABSENT, /* the process has ended, or runs another program */
    ATTACH_ANSWERED,
    ATTACH_FAILED, /* after a message */
};

/* Whether there is any point: false if the process has gone, or is known to have no sleds. */
bool attach_is_worth_trying(pid_t pid);

/* For a living process that is not worth trying: the cause and the remedy. */
const char *attach_why_not(void);

enum attach_outcome attach_ask(pid_t pid, const struct sled_control_packet *request,
                               struct sled_control_packet *reply);

#endif
