/* A process that has changed its user may not read where its own threads sleep, so it is told. */
#ifndef SLED_TOOLS_LIVE_SIGHTS_H
#define SLED_TOOLS_LIVE_SIGHTS_H

#include "common/abi/control.h"

#include <stdbool.h>
#include <sys/types.h>

bool sights_are_needed(pid_t pid);

/* First gives the thread that was borrowed a moment to fall asleep again. */
void sights_take(pid_t pid, pid_t borrowed, struct sled_sights *sights);

#endif
