/* Gives each module the value plan that values= and follow= ask for. */
#ifndef SLED_PLANS_PLANS_H
#define SLED_PLANS_PLANS_H

#include "session/options.h"

/* Before a session starts: sets its `find_plan`, if it needs one. */
void plans_prepare(struct options *options);

#endif
