/* The chunks that let a trace be read without its program. Call under LOCK_CONTROL. */
#ifndef SLED_RECORD_DESCRIBE_H
#define SLED_RECORD_DESCRIBE_H

#include "core/module.h"
#include "core/options.h"

/* Begins a new trace, which knows no module yet. */
bool describe_process(const struct options *options);

/* The module, and those of its wanted functions that the trace does not have yet. */
bool describe_module(struct module *module);

bool describe_gap(const char *line);

#endif
