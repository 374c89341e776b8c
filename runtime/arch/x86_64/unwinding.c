/* Takes x86-64's registers for unwinding, and recovers %rbp. */
#include "arch/unwinding.h"

#include <asm/perf_regs.h>
#include <string.h>

enum {
    DWARF_RBX = 3,
    /* Other instructions may be scheduled into a prologue. */
    LONGEST_PROLOGUE = 96,
    /* A larger frame may be made in steps of this size, to probe the stack. */
    PROBE_STEP = 4096,
    STACK_ALIGNMENT = 16,
    MOST_PUSHED_ARGUMENTS = 64, /* in bytes */
    LONGEST_CALL = 7,
};

void unwinding_with_own_registers(void (*use)(struct register_file *registers, void *argument),
                                  void *argument)
{
    struct register_file registers = {.known = 1 << TARGET_DWARF_SP | 1 << TARGET_DWARF_FP |
                                               1 << DWARF_RBX};

    __asm__ volatile("mov %%rsp, %1; mov %%rbp, %2; mov %%rbx, %3; lea 0(%%rip), %0"
                     : "=a"(registers.pc), "=m"(registers.values[TARGET_DWARF_SP]),
                       "=m"(registers.values[TARGET_DWARF_FP]), "=m"(registers.values[DWARF_RBX]));
    use(&registers, argument);
}

const uint64_t unwinding_perf_registers =
    1 << PERF_REG_X86_BX | 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP;

size_t unwinding_take_perf_registers(const uint64_t *words, struct register_file *registers)
{
    *registers = (struct register_file){.pc = words[3]};
    register_set(registers, DWARF_RBX, words[0]);
    register_set(registers, TARGET_DWARF_FP, words[1]);
    register_set(registers, TARGET_DWARF_SP, words[2]);
    return 4;
}

uintptr_t unwinding_plain_address(uintptr_t address)
{
    return address;
}

static intptr_t operand_at(const uint8_t *code)
{
    int32_t operand;

    memcpy(&operand, code, sizeof operand);
    return operand;
}

/* Whether these bytes could be `sub` or `mov` from a register to %rsp, or an `and` of it. */
static bool moves_stack_freely(const uint8_t code[3])
{
    return ((code[0] & 0xfb) == 0x48 && (code[1] == 0x29 || code[1] == 0x89) &&
            (code[2] & 0xc7) == 0xc4) ||
           (code[0] == 0x48 && (code[1] & 0xfd) == 0x81 && code[2] == 0xe4);
}

/* Bytes that only look like such an instruction err on the safe side. */
static bool has_fixed_frame(struct view *view, const struct framed_function *function)
{
    uint8_t code[3];

    for (uintptr_t at = function->start; at + sizeof code <= function->end; at++)
        if (!view_read(view, at, code, sizeof code) || moves_stack_freely(code))
            return false;
    return true;
}

/* What the prologue subtracts from %rsp; negative if there is no telling. */
static intptr_t size_of_variables(struct view *view, uintptr_t from, uintptr_t pc)
{
    uint8_t code[7];

    for (uintptr_t at = from; at < pc && at < from + LONGEST_PROLOGUE; at++) {
        if (!view_read(view, at, code, sizeof code))
            return -1;
        if (memcmp(code, "\x48\x83\xec", 3) == 0)
            return (int8_t)code[3];
        if (memcmp(code, "\x48\x83\xc4\x80", 4) == 0)
            return 128;
        if (memcmp(code, "\x48\x81\xec", 3) == 0)
            return operand_at(code + 3) == PROBE_STEP ? -1 : operand_at(code + 3);
    }
    return 0;
}

/* The length of an indirect call that begins with these bytes, or 0. */
static size_t indirect_call_length(const uint8_t *code)
{
    const unsigned mode = code[1] >> 6, base = code[1] & 7;

    if (code[0] != 0xff || (code[1] >> 3 & 7) != 2)
        return 0;
    if (mode == 3)
        return 2;
    if (mode == 0)
        return base == 5 ? 6 : base != 4 ? 2 : (code[2] & 7) == 5 ? 7 : 3;
    return (mode == 1 ? 3U : 6U) + (base == 4);
}

enum word {
    WORD_OTHER,
    WORD_RETURNS,        /* it follows a call, which may have led anywhere */
    WORD_RETURNS_DIRECT, /* it follows a call of the very function */
};

static enum word judge_word(struct view *view, uintptr_t slot, uintptr_t function)
{
    uint8_t code[LONGEST_CALL + 1];
    uintptr_t word = 0;

    if (!view_word(view, slot, &word) || !view_read(view, word - LONGEST_CALL, code, sizeof code))
        return WORD_OTHER;
    if (code[LONGEST_CALL - 5] == 0xe8)
        return word + (uintptr_t)operand_at(code + LONGEST_CALL - 4) == function
                   ? WORD_RETURNS_DIRECT
                   : WORD_RETURNS;
    for (size_t length = 2; length <= LONGEST_CALL; length++)
        if (indirect_call_length(code + LONGEST_CALL - length) == length)
            return WORD_RETURNS;
    return WORD_OTHER;
}

/* The prologue gives the return address's place, unless arguments have been pushed since. Then that
   place is among the variables, and may hold an old return address. So a word is believed if it
   follows a call of this function; or else if it is in the plain place and has no such rival. */
static uintptr_t find_return_slot(struct view *view, uintptr_t plain, uintptr_t function)
{
    uintptr_t first = 0;

    for (uintptr_t slot = plain; slot <= plain + MOST_PUSHED_ARGUMENTS; slot += STACK_ALIGNMENT) {
        const enum word word = judge_word(view, slot, function);

        if (word == WORD_RETURNS_DIRECT)
            return first ? 0 : slot;
        if (word == WORD_RETURNS && !first)
            first = slot;
    }
    return first == plain ? plain : 0;
}

bool unwinding_find_frame_pointer(struct view *view, const struct framed_function *function,
                                  struct register_file *registers)
{
    /* A cold part has no prologue. */
    if (function->framed_from == function->start || !has_fixed_frame(view, function))
        return false;

    const intptr_t variables = size_of_variables(view, function->framed_from, registers->pc);
    const uintptr_t frame =
        registers->values[TARGET_DWARF_SP] + (uintptr_t)variables + function->saved_size;
    const uintptr_t slot =
        variables < 0 ? 0
                      : find_return_slot(view, round_up(frame, STACK_ALIGNMENT) - sizeof(uintptr_t),
                                         function->start);

    if (slot)
        register_set(registers, TARGET_DWARF_FP, slot - sizeof(uintptr_t));
    return slot != 0;
}
