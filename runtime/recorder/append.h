/* From a sled to its event, in portable C. */
#ifndef SLED_RECORDER_APPEND_H
#define SLED_RECORDER_APPEND_H

#include "arch/context.h"

/* What the trampolines call, with the general registers saved and signals unblocked. */
void recorder_on_sled(struct hit *hit);

/* Likewise, for an exit that assembly has recorded, if its chain is still to be closed. */
void recorder_after_return(struct hit *hit);

/* For a wrapper, which needs the times itself, and should read the clock no more than a sled does.
   Both do nothing and return false unless the hit is of the plainest kind; then use the above. The
   second takes a time that was read after `cursor`. */
bool recorder_enter_plainly(const struct hit *hit, uint64_t *time);
bool recorder_exit_plainly(const struct hit *hit, uint64_t cursor, uint64_t time);

#endif
