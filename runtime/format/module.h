/* How an executable or shared library with sleds meets the runtime. Every binary ever built holds
   this protocol in its bootstrap, so it can only grow. */
#ifndef SLED_FORMAT_MODULE_H
#define SLED_FORMAT_MODULE_H

#include "format/portable.h"

SLED_BEGIN_C

#define SLED_OPTIONS_VARIABLE "SLED_OPTIONS"
#define SLED_RUNTIME_SONAME "libsled.so.1"
#define SLED_MODULE_ENTRY_NAME "sled_module_notify"
#define SLED_MODULE_VERSION 1

/* Read-only, one per module. Each marker is the address of a zero word in that map section, minus
   the address of the field. */
struct sled_module_descriptor {
    uint16_t size;
    uint16_t version;
    int32_t before;
    int32_t records;
    int32_t after;
};
SLED_ASSERT_SIZE(struct sled_module_descriptor, 16);

enum sled_module_change {
    SLED_MODULE_LOADED = 1,    /* from the module's first constructor */
    SLED_MODULE_UNLOADING = 2, /* from its last destructor, at dlclose or exit */
};

/* The bootstrap calls this through a weak reference if that is bound. If not, and SLED_OPTIONS is
   set and not empty, it opens the runtime with RTLD_NOW | RTLD_GLOBAL and looks the name up. */
__attribute__((visibility("default"))) void
sled_module_notify(const struct sled_module_descriptor *descriptor, enum sled_module_change change);

SLED_END_C

#endif
