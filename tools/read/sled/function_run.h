/* Reads the body of a FUNCTION_RUN chunk. */
#ifndef SLED_READ_SLED_FUNCTION_RUN_H
#define SLED_READ_SLED_FUNCTION_RUN_H

#include "common/abi/trace.h"

/* `name` lasts only for the call. */
typedef bool function_run_visitor(void *context, struct sled_trace_function function,
                                  const char *name);

/* False if the body is damaged, or `visit` has refused a function. */
bool function_run_read(const char *body, size_t size, function_run_visitor *visit, void *context);

#endif
