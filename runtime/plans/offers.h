/* Plans that sledctl sends ahead of a start. Its commands come one at a time. */
#ifndef SLED_PLANS_OFFERS_H
#define SLED_PLANS_OFFERS_H

#include "session/options.h"

/* The module whose plan is wanted next, as the reply to sledctl has it. */
struct wanted_plan {
    const char *path; /* empty if there are no more */
    struct text *report;
};

/* These take the texts of SLED_CONTROL_WISH and SLED_CONTROL_PLAN. On failure they have said why.
 */
bool offers_begin(const char *wishes, struct wanted_plan *wanted);
bool offers_add(const char *piece, struct wanted_plan *wanted);

/* While this is true, a start is sledctl's. */
void offers_apply(bool do_apply);
bool offers_do_apply(void);

plan_finder offers_find_plan;

#endif
