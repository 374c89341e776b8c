/* Turns Ctrl-C, SIGTERM and SIGHUP into a request to finish, which is heard only while waiting. */
#ifndef SLED_TOOLS_INTERRUPTION_H
#define SLED_TOOLS_INTERRUPTION_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

/* From the first call on, a closed pipe is only a failed write. */
void interruption_defer(void);
void interruption_allow(void);

/* Returns whether a signal, or `watched` unless that is NULL, cut the wait short. */
bool interruption_wait(struct pollfd *watched, uint64_t ns);

/* The signal that has asked, or 0. */
int interruption_signal(void);

#endif
