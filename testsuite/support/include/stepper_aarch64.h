/* stepper.h on AArch64, which has no trap flag: breakpoints go wherever an instruction can lead. */
#include <sys/mman.h>
#include <unistd.h>

#define BREAKPOINT 0xd4200000U
#define SYSTEM_CALL 0xd4000001U

static uint32_t *planted[2], displaced[2];
static int planted_count;

#define start_stepping() \
    __asm__ volatile("strb %w1, %0\nbrk #0" : "=Q"(stepping) : "r"(1) : "memory")

UNTRACED static void make_writable(uintptr_t address)
{
    static uintptr_t pages[256];
    const uintptr_t size = (uintptr_t)getpagesize(), page = address & -size;

    if (pages[page / size % 256] != page)
        assert(mprotect((void *)page, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    pages[page / size % 256] = page;
}

UNTRACED static uint32_t exchange(uint32_t *place, uint32_t instruction)
{
    const uint32_t old = *place;

    *place = instruction;
    __builtin___clear_cache((char *)place, (char *)(place + 1));
    return old;
}

UNTRACED static uintptr_t relative(uintptr_t from, uint32_t instruction, int lowest, int bits)
{
    return from + (uintptr_t)((int32_t)(instruction << (32 - lowest - bits)) >> (32 - bits)) * 4;
}

/* Where the next instruction goes if it branches. */
UNTRACED static uintptr_t destination(const mcontext_t *state)
{
    const uint32_t next = *(const uint32_t *)state->pc;
    const uint32_t source = next >> 5 & 31;

    if ((next & 0x7c000000) == 0x14000000) /* b, bl */
        return relative(state->pc, next, 0, 26);
    if ((next & 0xff000000) == 0x54000000 || (next & 0x7e000000) == 0x34000000) /* b.cond, cbz */
        return relative(state->pc, next, 5, 19);
    if ((next & 0x7e000000) == 0x36000000) /* tbz */
        return relative(state->pc, next, 5, 14);
    if ((next & 0xfe000000) == 0xd6000000) /* br, blr, ret, retaa */
        return state->regs[source == 31 ? 30 : source] & 0xffffffffffff;
    return state->pc + 4;
}

/* A trap would make each stxr fail, and hide the code that follows a success. */
UNTRACED static bool emulate_exclusive_store(mcontext_t *state)
{
    const uint32_t next = *(const uint32_t *)state->pc;

    if ((next & 0xffe07c00) != 0xc8007c00)
        return false;
    *(uint64_t *)state->regs[next >> 5 & 31] = (next & 31) == 31 ? 0 : state->regs[next & 31];
    state->regs[next >> 16 & 31] = 0;
    state->pc += 4;
    return true;
}

UNTRACED static void on_trap(int number, siginfo_t *details, void *context)
{
    mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;

    (void)number, (void)details;
    if (!planted_count)
        state->pc += 4;
    while (planted_count) {
        planted_count--;
        exchange(planted[planted_count], displaced[planted_count]);
    }
    do {
        if (!stepping || !before_instruction(state->pc) ||
            *(const uint32_t *)state->pc == SYSTEM_CALL)
            return;
    } while (emulate_exclusive_store(state));

    const uintptr_t places[] = {destination(state), state->pc + 4};

    make_writable(places[0]);
    make_writable(places[1]);
    for (; planted_count < 2; planted_count++) {
        planted[planted_count] = (uint32_t *)places[planted_count];
        displaced[planted_count] = exchange(planted[planted_count], BREAKPOINT);
    }
}
