/* Which functions the session traces. Call under LOCK_CONTROL. */
#ifndef SLED_SESSION_PATCH_PLAN_H
#define SLED_SESSION_PATCH_PLAN_H

#include "program/module.h"

/* The program's request to patch or unpatch by globs, or if those are NULL, by id. */
struct change {
    const char *globs;
    uint32_t id;
    bool patch;
    size_t matched;
    int error;
};

/* Patches what the options choose. False if the session cannot go on. */
bool patch_plan_add(struct module *module);

/* Gives a FUNCTION_NAMED one, of the library at `path`, its role. False if `skip` names it; `only`
   has no say. */
bool patch_plan_add_named(uint32_t id, const char *path);

/* Returns 0 or an error number; after EIO the session cannot go on. Unpatching takes effect at
   patch_plan_settle. */
int patch_plan_change(struct module *module, struct change *change);

/* Unpatches what is no longer wanted, but for exits that open calls need. Returns 0, or minus
   the error. */
long patch_plan_settle(void);
void patch_plan_remove_all(void);

/* Says what will be missing, here and in the trace. */
void patch_plan_warn(const char *line);

#endif
