/* stepper.h on x86-64, by the trap flag. */
enum {
    TRAP_FLAG = 0x100,
    SYSCALL = 0x050f
};

#define start_stepping()                                         \
    __asm__ volatile("movb $1, %0; pushf; orl %1, (%%rsp); popf" \
                     : "=m"(stepping)                            \
                     : "i"(TRAP_FLAG)                            \
                     : "memory")

UNTRACED static void on_trap(int number, siginfo_t *details, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)number, (void)details;
    if (!stepping || !before_instruction((uintptr_t)registers[REG_RIP]) ||
        *(const unsigned short *)registers[REG_RIP] == SYSCALL)
        registers[REG_EFL] &= ~TRAP_FLAG;
}
