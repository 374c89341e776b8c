/* Where a trap's trampolines lead. */
#ifndef SLED_RECORDER_SAMPLES_TRAP_HIT_H
#define SLED_RECORDER_SAMPLES_TRAP_HIT_H

#include "arch/context.h"

void trap_on_sled(struct hit *hit);

#endif
