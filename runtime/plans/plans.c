/* A session that sledctl starts has its plans sent ahead, so that a process that never asked for
   Sled runs no program. Any other asks the planner, for each module that needs one. */
#include "plans/plans.h"

#include "plans/offers.h"
#include "plans/planner.h"

void plans_prepare(struct options *options)
{
    if (!options->values && !options->follow)
        return;
    if (offers_do_apply()) {
        options->find_plan = offers_find_plan;
    } else {
        planner_prepare();
        options->find_plan = planner_find_plan;
    }
}
