/* Loading and greeting a collector takes the dynamic loader's lock, which a library's constructor
   already holds when it annotates. So that neither waits for the other, that lock comes first. */
#ifndef SLED_ITT_CLIENT_LOADER_LOCK_H
#define SLED_ITT_CLIENT_LOADER_LOCK_H

#include "arch/context.h"

/* Runs `job` under that lock, which is recursive, and with cancellation disabled. */
void loader_lock_run(context_job *job, void *argument);

#endif
