/* What the two sources of plans share. Call under LOCK_CONTROL. */
#ifndef SLED_PLANS_KEPT_H
#define SLED_PLANS_KEPT_H

#include "common/abi/values.h"
#include "common/text/text.h"
#include "program/module.h"

/* A copy that is never freed, since a thread may be following it after its session has ended; an
   equal plan gets the same one. NULL if it is not a sound plan for the module, or if there is no
   memory. */
const struct sled_value_plan *plan_keep(const struct module *module, const void *bytes,
                                        size_t size);

/* Adds MODULE, as common/abi/plan_transfer.h has it. */
void plan_identify_module(const struct module *module, struct text *text);

/* Tells the user and the trace why the module's values are not recorded. */
__attribute__((format(printf, 2, 3))) void plan_warn_of_lack(const struct module *module,
                                                             const char *format, ...);

#endif
