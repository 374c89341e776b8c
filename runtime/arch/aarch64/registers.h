/* Where a trampoline has left the program's registers. This mirrors SAVE_GENERAL in assembly.inc.
 */
#ifndef SLED_ARCH_AARCH64_REGISTERS_H
#define SLED_ARCH_AARCH64_REGISTERS_H

#include "arch/context.h"

enum {
    DWARF_FIRST_ARGUMENT = 0,
    DWARF_SECOND_ARGUMENT = 1,
    DWARF_RESULT = 0,
    DWARF_X17 = 17,
    DWARF_X18 = 18,
    DWARF_X29 = 29,
    DWARF_X30 = 30,
    DWARF_SP = 31,
    /* From the stack pointer at a sled: the stub's two words, then SAVE_GENERAL's. */
    WORDS_DOWN_TO_X30 = 1,
    WORDS_DOWN_TO_X17 = 2,
    WORDS_DOWN_TO_X18 = 5,
    WORDS_DOWN_TO_X0 = 22,
    WORDS_DOWN_TO_NEXT_INSTRUCTION = 23,
    WORDS_DOWN_TO_X29 = 24,
};

/* At a hit that is still being handled: x29. */
static inline uintptr_t hit_frame_pointer(const struct hit *hit)
{
    return ((const uintptr_t *)hit->sp)[-WORDS_DOWN_TO_X29];
}

/* At a hit that is still being handled: what a register held at the sled, by its DWARF number.
   False if the trampoline has not kept it, as it keeps only those that C may change, and x29. */
static inline bool hit_register(const struct hit *hit, unsigned dwarf_number, uintptr_t *value)
{
    const size_t down = dwarf_number < DWARF_X17    ? WORDS_DOWN_TO_X0 - dwarf_number
                        : dwarf_number == DWARF_X17 ? WORDS_DOWN_TO_X17
                        : dwarf_number == DWARF_X18 ? WORDS_DOWN_TO_X18
                        : dwarf_number == DWARF_X29 ? WORDS_DOWN_TO_X29
                        : dwarf_number == DWARF_X30 ? WORDS_DOWN_TO_X30
                                                    : 0;

    if (!down && dwarf_number != DWARF_SP)
        return false;
    *value = down ? *((const uintptr_t *)hit->sp - down) : hit->sp;
    return true;
}

/* Likewise for the rest, which C spares, at an entry that came by a probed route. */
static inline bool hit_spared(const struct hit *entry, unsigned dwarf_number, uintptr_t *value)
{
    if (dwarf_number <= DWARF_X18 || dwarf_number >= DWARF_X29)
        return false;
    *value = *((const uintptr_t *)entry->sp - WORDS_DOWN_TO_X29 - (DWARF_X29 - dwarf_number));
    return true;
}

/* Where recorder_probed.inc finds a register, in words from the lowest that it saves; or -1. It
   saves x6 to x9 below x0 to x5. */
static inline int register_probe_place(unsigned dwarf_number)
{
    return dwarf_number < 10 ? (int)(dwarf_number + 4) % 10 : -1;
}

/* At a tail sled that is still being handled: the instruction after it. */
static inline const uint32_t *hit_next_instruction(const struct hit *tail)
{
    return ((const uint32_t *const *)tail->sp)[-WORDS_DOWN_TO_NEXT_INSTRUCTION];
}

#endif
