/* In place of live/planner.c, in a cross build, which has no libdw for its target. */
#include "live/planner.h"

#include "util/xalloc.h"

#include <stdlib.h>

struct value_planning planner_plan(pid_t pid, const char *identity, const char *path,
                                   const struct value_wishes *wishes)
{
    (void)pid, (void)identity, (void)wishes;
    return (struct value_planning){
        .failure = xalloc_format("%s: its values are not recorded: a cross-built sledctl cannot "
                                 "read debug information; build sledctl on this machine",
                                 path)};
}

void value_planning_free(struct value_planning *planning)
{
    free(planning->failure);
}
