/* x86-64's relocations and PLT entries, and the instructions that read a slot. */
#include "arch/linkage.h"

#include <string.h>

enum {
    CACHE_LINE = 64,
    /* The byte before a distance from the next instruction, less the bits that name a register. */
    RELATIVE_MASK = 0xc7,
    RELATIVE = 0x05,
    OPCODE_INDIRECT = 0xff,
    RELATIVE_CALL = 0x15,
    RELATIVE_JUMP = 0x25,
    OPCODE_WITH_BYTE = 0x83, /* as in cmpq $0 */
    OPCODE_PUSH = 0x68,
};

enum slot_kind linkage_slot_kind(uint32_t relocation)
{
    return relocation == R_X86_64_JUMP_SLOT  ? SLOT_FOR_CALLS
           : relocation == R_X86_64_GLOB_DAT ? SLOT_WITH_ADDRESS
                                             : SLOT_OF_DATA;
}

enum lazy_stub linkage_lazy_stub(uintptr_t code)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    /* mold's: push %r11, and then a word of the table. */
    static const uint8_t with_r11[] = {0x41, 0x53, 0xff, 0x35};
    const uint8_t *at = (const uint8_t *)code;

    if (memcmp(at, endbr64, sizeof endbr64) == 0)
        at += sizeof endbr64;
    if (memcmp(at, with_r11, sizeof with_r11) == 0)
        return LAZY_UNCALLABLE;
    /* The relocation's number, and a jump, which may have the prefix bnd. */
    return at[0] == OPCODE_PUSH && at[5 + (at[5] == 0xf2)] == 0xe9 ? LAZY_CALLABLE : LAZY_NONE;
}

bool linkage_has_own_convention(const ElfW(Sym) * symbol)
{
    (void)symbol;
    return false;
}

uintptr_t linkage_resolve(uintptr_t resolver)
{
    return ((uintptr_t(*)(void))resolver)();
}

/* Any four bytes are taken for a distance. Few lead into the table, and hardly any by chance. */
void linkage_find_uses(uintptr_t code, size_t size, const struct use_search *search)
{
    const uintptr_t low = search->low, span = search->high - low;

    for (uintptr_t at = code + 2; at + sizeof(int32_t) <= code + size; at++) {
        const uint8_t *const bytes = (const uint8_t *)at;
        int32_t distance;

        __builtin_memcpy(&distance, bytes, sizeof distance);

        const uintptr_t slot = at + sizeof distance + (uintptr_t)(intptr_t)distance;

        if (slot - low >= span || (bytes[-1] & RELATIVE_MASK) != RELATIVE ||
            bytes[-2] == OPCODE_WITH_BYTE)
            continue;

        const bool is_call = bytes[-2] == OPCODE_INDIRECT &&
                             (bytes[-1] == RELATIVE_CALL || bytes[-1] == RELATIVE_JUMP);
        const bool can_change = is_call && at % CACHE_LINE <= CACHE_LINE - sizeof distance;

        search->visit((struct slot_use){slot, is_call, can_change ? at : 0}, search->argument);
    }
}
