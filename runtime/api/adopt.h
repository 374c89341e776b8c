/* A module announces itself only as it is loaded, and only if it can find the runtime then. A
   runtime that arrives later adopts those that came before it. */
#ifndef SLED_API_ADOPT_H
#define SLED_API_ADOPT_H

#include "common/abi/module.h"

/* Call under the loader's lock, so that no module comes or goes meanwhile.
   `entry` is what modules are to call from now on, and `add` is given each that is loaded. */
void adopt_modules(__typeof__(sled_module_notify) *entry,
                   void (*add)(const struct sled_module_descriptor *descriptor));

#endif
