/* The way to a process's runtime: its control socket if it has one, and otherwise by attaching. */
#ifndef SLED_TOOLS_LIVE_CHANNEL_H
#define SLED_TOOLS_LIVE_CHANNEL_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/abi/control.h"

struct channel {
    pid_t pid;
    int socket;
    char *name;            /* of the socket; NULL if commands go by attaching */
    char *folder;          /* the listening thread's, in /proc */
    bool sees_other_files; /* it has another mount namespace, or another root */
};

/* Its strings last until the next reply. */
struct reply {
    enum sled_control_result result;
    const char *path;
    const char *report;
    const char *messages;
};

enum channel_status {
    CHANNEL_READY,
    CHANNEL_ABSENT, /* the process has no sleds, or has ended */
    CHANNEL_FAILED, /* after a message */
};

/* Close the channel whatever this returns. */
enum channel_status channel_open(struct channel *channel, pid_t pid, bool may_attach);
enum channel_status channel_ask(const struct channel *channel, enum sled_control_command command,
                                const char *text, struct reply *reply);
void channel_close(struct channel *channel);

/* Passes on each line of the reply's messages as a warning. */
void channel_relay(const struct channel *channel, const struct reply *reply);

#endif
