/* Changes to the generated methods, for the program's own calls and for Sled's collector. */
#ifndef SLED_LIFECYCLE_JIT_CHANGES_H
#define SLED_LIFECYCLE_JIT_CHANGES_H

#include "session/options.h"
#include "jit/methods.h"

/* Runs `job` under LOCK_CONTROL, from ordinary code. False if there is no memory for that. */
bool jit_change(void (*job)(void *argument), void *argument);

/* These tell the trace and perf. Call them in such a job. */
void jit_load(struct method *method);
void jit_update(const struct method *method, struct method *part);
void jit_unload_list(const struct method *list);

/* From ordinary code. */
void jit_heed(const struct options *options);

#endif
