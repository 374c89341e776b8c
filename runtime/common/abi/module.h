/* How an executable or shared library with sleds meets the runtime. Every binary ever built holds
   this protocol in its bootstrap, so it can only grow. */
#ifndef SLED_COMMON_ABI_MODULE_H
#define SLED_COMMON_ABI_MODULE_H

#include "common/abi/portable.h"

SLED_BEGIN_C

#define SLED_OPTIONS_VARIABLE "SLED_OPTIONS"
#define SLED_RUNTIME_SONAME "libsled.so.1"
#define SLED_MODULE_ENTRY_NAME "sled_module_notify"
#define SLED_MODULE_VERSION 2
#define SLED_MODULE_MARKS_COROUTINES 2 /* the first version whose plugin does */
#define SLED_PRIVILEGED_TEXT                                                                  \
    "SLED_OPTIONS is ignored in a program that gains rights as it starts (setuid, setgid or " \
    "capabilities); start it as a user who has them. Running untraced."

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

/* Writable, one per module. To adopt a module that found no runtime, store `entry`, and after a
   full barrier read `change`. If that is SLED_MODULE_LOADED, announce the module in its stead: its
   destructor will call `entry`. If it is 0, the constructor will. Release 0.1.0 has only `entry`.
 */
struct sled_module_link {
    uint64_t entry;  /* sled_module_notify's address, or 0 */
    uint32_t change; /* the latest, stored before `entry` is read */
    uint32_t reserved;
};
SLED_ASSERT_SIZE(struct sled_module_link, 16);

#define SLED_NOTE_SECTION ".note.sled"
#define SLED_NOTE_OWNER "Sled"
#define SLED_NOTE_MODULE 3 /* readelf takes 1 and 2 for a version and an architecture */

/* The contents of the module's one note, in a PT_NOTE segment; release 0.1.0 wrote none. Each field
   is an address minus that of the field. Later releases may add fields. Step through notes
   by fours whatever the segment says: mold puts both alignments in one, and GNU's properties, which
   ask for eights, read the same either way. */
struct __attribute__((packed, aligned(4))) sled_module_note {
    int64_t descriptor;
    int64_t link;
};
SLED_ASSERT_SIZE(struct sled_module_note, 16);

/* The bootstrap calls this through a weak reference if that is bound, so whoever loads the runtime
   late must do so with RTLD_GLOBAL. If it is not bound, and SLED_OPTIONS is set and not empty, the
   bootstrap opens the runtime in the program's own namespace and looks the name up. A module may be
   announced twice. */
__attribute__((visibility("default"))) void
sled_module_notify(const struct sled_module_descriptor *descriptor, enum sled_module_change change);

SLED_END_C

#endif
