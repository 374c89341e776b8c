/* Tells the assembly what to do at the sleds of a function that an option names. It includes this
   file too. */
#ifndef SLED_RECORDER_PROBES_H
#define SLED_RECORDER_PROBES_H

/* A function's place in probe_pages, and the fields of its struct probe. */
#define PROBE_PAGE_BITS 14
#define PROBE_QUICK_TICKS 0
#define PROBE_AT_ENTRY 4

/* What an entry records. */
#define PROBE_LEAVE_TO_C 0
#define PROBE_NO_ARGUMENT 1
#define PROBE_REGISTER 2 /* plus the argument's DWARF number */

/* The high half of an ARGUMENT event's head. */
#define PROBE_ARGUMENT_TAG 0xf0030001

#ifndef __ASSEMBLER__

#include "program/module.h"

struct probe {
    uint32_t quick_ticks; /* the exit of a shorter call needs only its event */
    uint32_t at_entry;
};

/* By function id, as function_pages. Never freed, since a thread may be reading. */
extern __attribute__((visibility("hidden"))) struct probe *probe_pages[];

/* Under LOCK_CONTROL, once its functions have their roles and before they are patched. False if
   there is no memory. */
bool probes_prepare(const struct module *module);

#endif
#endif
