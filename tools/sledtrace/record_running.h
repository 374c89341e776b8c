/* `sledtrace record -p`: traces a process that is already running. */
#ifndef SLED_TOOLS_RECORD_RUNNING_H
#define SLED_TOOLS_RECORD_RUNNING_H

#include "sledtrace/visit.h"

/* `visit` has its process, words and duration. `output` is the user's, or NULL. Returns the exit
   status. */
int record_running(struct visit *visit, const char *output);

#endif
