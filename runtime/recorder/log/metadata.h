/* The chunks that let a trace be read without its program. Call under LOCK_CONTROL. */
#ifndef SLED_RECORDER_LOG_METADATA_H
#define SLED_RECORDER_LOG_METADATA_H

#include "program/label.h"
#include "program/module.h"
#include "session/options.h"

/* Begins a new trace, which knows no module yet. If `forked`, go on with metadata_write_inherited.
 */
bool metadata_write_process(const struct options *options, bool forked);

/* The module, and those of its wanted functions that the trace does not have yet. */
bool metadata_write_module(struct module *module);

/* A FUNCTION_NAMED one, which is in no module. */
bool metadata_write_named(uint32_t id);

/* Its functions that are about to be patched or unpatched, in the middle of the run. */
bool metadata_write_changes(struct module *module, bool by_budget);

/* For a forked child: all that its parent's trace knew of the module. A function that is no longer
   wanted can still have a call open, or be patched again. */
bool metadata_write_inherited(struct module *module);

/* The label and its domain, unless the trace has them. Needs no lock, but a job's large stack. */
bool metadata_write_label(struct label *label);

bool metadata_write_warning(const char *line);
bool metadata_write_inherited_warnings(void);
void metadata_forget_warnings(void);

#endif
