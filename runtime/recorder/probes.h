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

/* Or values that are whole registers: this bit, how many they are, and from the second byte, four
   bits of register_probe_place for each. */
#define PROBE_VALUES 0x80
#define PROBE_VALUE_COUNT 0x07
#define PROBE_AND_ARGUMENT 0x08 /* whose place comes after theirs */
#define PROBE_MOST_PLACES 6
#define PROBE_FIRST_PLACE 8
/* A quick exit also records the first register for results. */
#define PROBE_RESULT_BIT 6

/* The high halves of events' heads; that of VALUES lacks its count. */
#define PROBE_ARGUMENT_TAG 0xf0030001
#define PROBE_VALUES_TAG 0xf0130000
#define PROBE_RESULTS_TAG 0xf0140001

/* Of struct frame_values. */
#define KEPT_STAMP 0
#define KEPT_FUNCTION 8
#define KEPT_COUNT 12
#define KEPT_WORDS 24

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
