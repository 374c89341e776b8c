/* Lets root give one empty file to a process that may not create it, such as a server's worker. The
   process gains no right to the folder, and has no say in the name. */
#ifndef SLED_TOOLS_LIVE_GRANT_H
#define SLED_TOOLS_LIVE_GRANT_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether this is root, and a process's messages say that it lacked the right to create a file. */
bool grant_would_help(const char *messages);

/* Creates the file that `pattern`, as in output=, names for the process. Returns its path, to be
   freed, or NULL. */
char *grant_file(pid_t pid, const char *pattern);

void grant_withdraw_if_unused(const char *path);

#endif
