/* Which trampolines lead from the sleds to the recorder. */
#ifndef SLED_RECORDER_ROUTES_H
#define SLED_RECORDER_ROUTES_H

#include "arch/sleds.h"
#include "session/options.h"

/* Under LOCK_CONTROL, once the clock is chosen. The result holds until the next call. */
const struct trampolines *routes_choose(const struct options *options);

#endif
