/* Where a trampoline has left the program's registers. This mirrors SAVE_GENERAL in assembly.inc.
 */
#ifndef SLED_ARCH_X86_64_REGISTERS_H
#define SLED_ARCH_X86_64_REGISTERS_H

#include "arch/context.h"

enum {
    DWARF_RESULT = 0,
    DWARF_RBX = 3,
    DWARF_FIRST_ARGUMENT = 5,
    DWARF_SECOND_ARGUMENT = 4,
    DWARF_RSP = 7,
    DWARF_LAST_KEPT = 11,
    DWARF_R15 = 15,
};

/* How many words the sled and its stub have pushed below `sp`, as assembly.inc draws them; 0 if
   there is no telling. */
static inline size_t hit_words_pushed(const struct hit *hit)
{
    const uintptr_t *const sp = (const uintptr_t *)hit->sp;

    if (hit_kind(hit) != SLED_EVENT_EXIT)
        return hit_kind(hit) == SLED_EVENT_ENTRY ? 3 : hit_kind(hit) == SLED_EVENT_TAIL ? 2 : 1;
    /* An exit has two forms, and in both its tag was pushed last. */
    return sp[-1] != hit->tag ? 2 : sp[-2] != hit->tag ? 1 : 0;
}

/* At a hit that is still being handled: what a register held at the sled, by its DWARF number.
   False if the trampoline has not kept it, as it keeps only those that C may change, and %rbp. */
static inline bool hit_register(const struct hit *hit, unsigned dwarf_number, uintptr_t *value)
{
    /* For rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp and r8 to r11: the order of pushing, from 1. */
    static const uint8_t places[DWARF_LAST_KEPT + 1] = {2, 4, 3, 0, 5, 6, 1, 0, 7, 8, 9, 10};
    const size_t pushed = hit_words_pushed(hit);

    if (dwarf_number == DWARF_RSP) {
        *value = hit->sp + (hit_kind(hit) == SLED_EVENT_NONE ? sizeof(uintptr_t) : 0);
        return true;
    }
    if (dwarf_number > DWARF_LAST_KEPT || !places[dwarf_number] || !pushed)
        return false;
    *value = *((const uintptr_t *)hit->sp - pushed - places[dwarf_number]);
    return true;
}

/* Likewise for the rest, which C spares, at an entry that came by a probed route. */
static inline bool hit_spared(const struct hit *entry, unsigned dwarf_number, uintptr_t *value)
{
    const size_t place = dwarf_number == DWARF_RBX ? DWARF_LAST_KEPT : dwarf_number;

    if (place < DWARF_LAST_KEPT || place > DWARF_R15)
        return false;
    *value = *((const uintptr_t *)entry->sp - hit_words_pushed(entry) - place);
    return true;
}

/* Where recorder_probed.inc finds a register, in words from the lowest that it saves; or -1. */
static inline int register_probe_place(unsigned dwarf_number)
{
    /* For rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 and r9. */
    static const int8_t places[] = {6, 5, 4, -1, 3, 0, -1, -1, 2, 1};

    return dwarf_number < SLED_COUNT(places) ? places[dwarf_number] : -1;
}

/* At a tail sled that is still being handled: the instruction after it. */
static inline const uint8_t *hit_next_instruction(const struct hit *tail)
{
    return ((const uint8_t *const *)tail->sp)[-1];
}

#endif
