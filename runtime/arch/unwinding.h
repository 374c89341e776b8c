/* What each target supplies to unwind a stack. Registers go by their DWARF numbers. */
#ifndef SLED_ARCH_UNWINDING_H
#define SLED_ARCH_UNWINDING_H

#include "os/view.h"
#include "target.h"

struct register_file {
    uintptr_t pc;
    uint64_t known; /* a bit for each */
    uintptr_t values[TARGET_DWARF_REGISTERS];
};

static inline bool register_is_known(const struct register_file *registers, uint64_t number)
{
    return number < TARGET_DWARF_REGISTERS && registers->known >> number & 1;
}

static inline void register_set(struct register_file *registers, unsigned number, uintptr_t value)
{
    registers->values[number] = value;
    registers->known |= (uint64_t)1 << number;
}

/* Calls `use` with the registers of a frame that stays as it is meanwhile. */
void unwinding_with_own_registers(void (*use)(struct register_file *registers, void *argument),
                                  void *argument);

/* The registers that a perf sample needs for unwinding, as its `sample_regs_user`. */
extern const uint64_t unwinding_perf_registers;

/* Reads those from a sample, and returns how many words they take. */
size_t unwinding_take_perf_registers(const uint64_t *words, struct register_file *registers);

/* A return address, without any signature. */
uintptr_t unwinding_plain_address(uintptr_t address);

/* A function that finds its frame by its frame pointer, and is stopped in a call. */
struct framed_function {
    uintptr_t start;
    uintptr_t end;
    uintptr_t framed_from; /* the instruction after the one that sets the frame pointer */
    uintptr_t saved_size;  /* of the return address and the registers that it has saved */
};

/* The kernel tells only a sleeping thread's stack pointer and program counter. This works out the
   frame pointer from the function's code; false unless that leaves no doubt. */
bool unwinding_find_frame_pointer(struct view *view, const struct framed_function *function,
                                  struct register_file *registers);

#endif
