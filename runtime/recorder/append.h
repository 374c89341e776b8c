/* From a sled to its event, in portable C. */
#ifndef SLED_RECORDER_APPEND_H
#define SLED_RECORDER_APPEND_H

#include "arch/context.h"

/* What the trampolines call, with the general registers saved and signals unblocked. */
void recorder_on_sled(struct hit *hit);

#endif
