/* Runs the command that `sledtrace record` was given. */
#ifndef SLED_TOOLS_LAUNCH_H
#define SLED_TOOLS_LAUNCH_H

/* Runs it with SLED_OPTIONS set, and returns its wait status. If it cannot be run, ends the tool
   with a shell's status for that. */
int launch(char *const *command, const char *sled_options);

#define LAUNCH_ITT_VARIABLE "INTEL_LIBITTNOTIFY64"

/* The ITT collector that the user has named, unless it is Sled's; otherwise NULL. */
const char *launch_other_collector(void);

#endif
