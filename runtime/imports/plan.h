/* Decides which of a module's slots to redirect. */
#ifndef SLED_IMPORTS_PLAN_H
#define SLED_IMPORTS_PLAN_H

#include "imports/object.h"

/* Redirects them, and says what will be missing. Call in a job, under the loader's lock and
   LOCK_CONTROL. */
void plan_redirect(const struct objects *objects, const struct object *object);

#endif
