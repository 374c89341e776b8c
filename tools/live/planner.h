/* Makes the value plan of one module of a running process. */
#ifndef SLED_TOOLS_LIVE_PLANNER_H
#define SLED_TOOLS_LIVE_PLANNER_H

#include "values/plan.h"

#include <sys/types.h>

/* `identity` is MODULE of common/abi/plan_transfer.h, and `path` is the process's own. */
struct value_planning planner_plan(pid_t pid, const char *identity, const char *path,
                                   const struct value_wishes *wishes);

#endif
