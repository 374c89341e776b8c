/* Describes a module's functions to the trace, in FUNCTION_RUN chunks. Call under LOCK_CONTROL. */
#ifndef SLED_RECORDER_LOG_FUNCTION_RUNS_H
#define SLED_RECORDER_LOG_FUNCTION_RUNS_H

#include "program/module.h"

/* Writes those from `id` to `end`, with their other names. The ids must rise from call to call, and
   be of one module, until the next flush. */
bool function_runs_add(const struct module *module, uint32_t id, uint32_t end);
bool function_runs_flush(void);

#endif
