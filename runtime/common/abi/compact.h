/* The events of a COMPACT chunk. Any words can be held, and each comes back as it was.

   A word is kept as its difference from the one before, or from 0, in three parts:

    63 60 59    48 47    32 31          12 11     0
   | code | rest  |  step  |     rest     |  code  |

   The step is signed, and is subtracted from the difference before the other parts are taken. So
   for most events the code has the change of kind and the time that has passed, the step leads to
   another function, and the rest is 0.

   Eight words make a group, of 16-bit numbers:
   - one whose low byte marks the words that have a step, and its high byte those that have a rest;
   - the eight codes, with bits 60 to 63 of the difference on top of bits 0 to 11;
   - the steps that are not 0;
   - for each rest that is not 0, bits 12 to 15 on top of bits 48 to 59;
   - for each of the same, bits 16 to 31.
   The last word is repeated to fill the last group. */
#ifndef SLED_COMMON_ABI_COMPACT_H
#define SLED_COMMON_ABI_COMPACT_H

#include "common/abi/trace.h"

#define SLED_GROUP_WORDS 8
/* In 16-bit numbers. */
#define SLED_GROUP_LEAST (1 + SLED_GROUP_WORDS)
#define SLED_GROUP_MOST (1 + 4 * SLED_GROUP_WORDS)

#define SLED_GROUP_CODE_BITS UINT64_C(0xf000000000000fff)
#define SLED_GROUP_REST_BITS UINT64_C(0x0fff00000000f000) /* those of its first number */

/* Then the groups, and zeros up to a multiple of 8 bytes. */
struct sled_compact_head {
    struct sled_events_head events;
    uint32_t words;
    uint32_t reserved;
};
SLED_ASSERT_SIZE(struct sled_compact_head, 32);

/* Writes the group of the eight `words`, which follow `previous`, and returns its end. It may
   change anything within SLED_GROUP_MOST of `to`. */
uint16_t *sled_group_write(uint16_t *to, const uint64_t *words, uint64_t previous);

#endif
