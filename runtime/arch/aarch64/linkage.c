/* AArch64's relocations and PLT entries, and the instructions that read a slot. */
#include "arch/linkage.h"

#include <sys/auxv.h>

enum {
    /* In instructions: from a load back to its adrp, and on to its use. */
    LOOK_BACK = 256,
    LOOK_AHEAD = 48,
    LAST_TEMPORARY = 18,
    SYMBOL_VARIANT_PCS = 0x80,
    REGISTER_MASK = 31,
};

#define OPCODE_BTI_C 0xd503245fU
#define OPCODE_SAVE_X16_X30 0xa9bf7bf0U

enum slot_kind linkage_slot_kind(uint32_t relocation)
{
    return relocation == R_AARCH64_JUMP_SLOT  ? SLOT_FOR_CALLS
           : relocation == R_AARCH64_GLOB_DAT ? SLOT_WITH_ADDRESS
                                              : SLOT_OF_DATA;
}

enum lazy_stub linkage_lazy_stub(uintptr_t code)
{
    const uint32_t *at = (const uint32_t *)code;

    return at[*at == OPCODE_BTI_C] == OPCODE_SAVE_X16_X30 ? LAZY_CALLABLE : LAZY_NONE;
}

bool linkage_has_own_convention(const ElfW(Sym) * symbol)
{
    return symbol->st_other & SYMBOL_VARIANT_PCS;
}

uintptr_t linkage_resolve(uintptr_t resolver)
{
    /* The flag in the first argument says that there is a second. */
    const uint64_t more[3] = {sizeof more, getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};

    return ((uintptr_t(*)(uint64_t, const uint64_t *))resolver)(more[1] | (uint64_t)1 << 62, more);
}

static unsigned field(uint32_t instruction, unsigned shift)
{
    return instruction >> shift & REGISTER_MASK;
}

/* The page that the nearest earlier adrp puts in the register; or 0. */
static uintptr_t page_in(unsigned number, const uint32_t *first, const uint32_t *at)
{
    for (int steps = 0; steps < LOOK_BACK && at-- > first; steps++) {
        if ((*at & 0x9f00001f) != (0x90000000 | number))
            continue;

        const uintptr_t pages = (*at >> 5 & 0x7ffff) << 2 | (*at >> 29 & 3);

        return (((uintptr_t)at >> 12) + (pages ^ 1U << 20) - (1U << 20)) << 12;
    }
    return 0;
}

static bool is_branch(uint32_t instruction)
{
    return (instruction & 0x1c000000) == 0x14000000 && (instruction & 0xfffff01f) != 0xd503201f;
}

/* Whether it may read the register. It goes by where the fields lie in each group of instructions.
 */
static bool may_read(uint32_t instruction, unsigned number)
{
    const bool has_base = field(instruction, 5) == number;

    if ((instruction & 0x1c000000) == 0x10000000) /* with an immediate */
        return has_base && (instruction & 0x1f000000) != 0x10000000 &&
               (instruction & 0x1f800000) != 0x12800000;
    if ((instruction & 0x3a000000) == 0x28000000) /* a pair is loaded or stored */
        return has_base || field(instruction, 0) == number || field(instruction, 10) == number;
    if ((instruction & 0x0a000000) == 0x08000000) /* one is */
        return has_base || (field(instruction, 0) == number && !(instruction & 1U << 26));
    if ((instruction & 0x0e000000) == 0x0a000000) /* with registers */
        return has_base || field(instruction, 16) == number;
    return (instruction & 0x7f20fc00) == 0x1e200000 && has_base; /* to a vector register */
}

/* Whether what the load at `at` gives is only called, or only tested against zero. A register that
   outlasts the call may be read again. */
static bool is_only_called(const uint32_t *at, const uint32_t *end, bool *is_test)
{
    unsigned number = field(*at, 0);

    for (int steps = 0; steps < LOOK_AHEAD && ++at < end && number <= LAST_TEMPORARY; steps++) {
        if ((*at & 0xffdffc1f) == 0xd61f0000) /* br or blr */
            return field(*at, 5) == number;
        if (*at == (0xaa0003f0 | number << 16)) { /* mov x16, for a tail call */
            number = 16;
            continue;
        }
        *is_test = (*at & 0xfe00001f) == (0xb4000000 | number);
        /* A patched sled is a branch that comes back. */
        if ((*at & 0xfc000000) == 0x14000000 && at + 1 < end && at[1] == (0xd61f0000 | number << 5))
            continue;
        if (is_branch(*at) || may_read(*at, number))
            return false;
    }
    return false;
}

void linkage_find_uses(uintptr_t code, size_t size, const struct use_search *search)
{
    const uint32_t *const first = (const uint32_t *)code, *const end = first + size / sizeof *first;

    for (const uint32_t *at = first; at < end; at++) {
        if ((*at & 0xffc00000) != 0xf9400000 || field(*at, 5) == REGISTER_MASK)
            continue;

        const uintptr_t offset = (*at >> 10 & 0xfff) * sizeof(uintptr_t);

        /* A cheap test first: whether any page would put the load among the slots. */
        if ((offset - search->low) % 4096 >= search->high - search->low)
            continue;

        const uintptr_t slot = page_in(field(*at, 5), first, at) + offset;
        bool is_test = false;

        if (slot < search->low || slot >= search->high)
            continue;

        const bool is_call = is_only_called(at, end, &is_test);

        if (!is_test)
            search->visit((struct slot_use){slot, is_call, 0}, search->argument);
    }
}
