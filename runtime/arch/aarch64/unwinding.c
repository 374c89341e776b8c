/* Takes AArch64's registers for unwinding. A sleeping thread's cannot be had. */
#include "arch/unwinding.h"

#include <asm/perf_regs.h>

enum {
    DWARF_LR = 30,
};

void unwinding_with_own_registers(void (*use)(struct register_file *registers, void *argument),
                                  void *argument)
{
    struct register_file registers = {.known = 1U << TARGET_DWARF_SP | 1U << TARGET_DWARF_FP};

    /* Naming x30 makes the function save it first. */
    __asm__ volatile("mov %1, sp; mov %2, x29; adr %0, ."
                     : "=r"(registers.pc), "=r"(registers.values[TARGET_DWARF_SP]),
                       "=r"(registers.values[TARGET_DWARF_FP])
                     :
                     : "x30");
    use(&registers, argument);
}

const uint64_t unwinding_perf_registers = 1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR |
                                          1ULL << PERF_REG_ARM64_SP | 1ULL << PERF_REG_ARM64_PC;

size_t unwinding_take_perf_registers(const uint64_t *words, struct register_file *registers)
{
    *registers = (struct register_file){.pc = words[3]};
    register_set(registers, TARGET_DWARF_FP, words[0]);
    register_set(registers, DWARF_LR, words[1]);
    register_set(registers, TARGET_DWARF_SP, words[2]);
    return 4;
}

uintptr_t unwinding_plain_address(uintptr_t address)
{
    register uintptr_t x30 __asm__("x30") = address;

    __asm__("hint 7" : "+r"(x30)); /* xpaclri */
    return x30;
}

bool unwinding_find_frame_pointer(struct view *view, const struct framed_function *function,
                                  struct register_file *registers)
{
    (void)view, (void)function, (void)registers;
    return false;
}
