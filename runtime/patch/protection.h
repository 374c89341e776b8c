/* Makes a module's code writable for a moment, and gives it back the protection that it had, which
   the program may have changed. Call in a job, under LOCK_CONTROL, for one module at a time. */
#ifndef SLED_PATCH_PROTECTION_H
#define SLED_PATCH_PROTECTION_H

#include "program/module.h"

/* Opens its stubs too. Returns 0 or minus the error; either way, protection_restore must follow. */
long protection_lift(const struct module *module);
void protection_restore(const struct module *module);

#endif
