/* What sledctl's commands do in the process. */
#ifndef SLED_CONTROL_COMMANDS_H
#define SLED_CONTROL_COMMANDS_H

#include "common/abi/control.h"

#include <stddef.h>

/* On the server's thread, for a well-formed request. Fills in the reply's result and text, and
   returns the size of the text. */
size_t control_command_run(const struct sled_control_packet *request,
                           struct sled_control_packet *reply);

#endif
