/* Looks into running processes, and loads and runs nothing in them. Both print on standard output,
   and end the tool with a message if they cannot. */
#ifndef SLED_TOOLS_LIVE_INSPECT_INSPECT_H
#define SLED_TOOLS_LIVE_INSPECT_INSPECT_H

#include <stdbool.h>
#include <sys/types.h>

/* Where each thread is, what it waits for, and any deadlock. */
void inspect_stacks(pid_t pid, bool as_json);

/* The processes that have sleds. */
void inspect_list(bool as_json);

#endif
