/* Writes methods into the trace. Call under LOCK_CONTROL, which a trace also begins under: so each
   method is in each trace exactly once. False if the trace has ended. */
#ifndef SLED_RECORDER_LOG_JIT_RECORDS_H
#define SLED_RECORDER_LOG_JIT_RECORDS_H

#include "jit/methods.h"

bool jit_record(struct method *method);
bool jit_record_unload(const struct method *method);

/* For a new trace. */
bool jit_record_living(void);

#endif
