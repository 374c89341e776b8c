/* What sledctl's commands do in the process. */
#ifndef SLED_CONTROL_COMMANDS_H
#define SLED_CONTROL_COMMANDS_H

#include "common/abi/control.h"

#include <stddef.h>

/* Runs a well-formed request, however it came: `address` is what hello tells the client to use from
   now on. Fills in the reply's result and text, and returns the size of the text. Call as ordinary
   code, on any thread; it waits for any other command to finish. */
size_t control_command_run(const struct sled_control_packet *request, const char *address,
                           struct sled_control_packet *reply);

#endif
