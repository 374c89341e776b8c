/* AArch64's sizes and limits. */
#ifndef SLED_ARCH_TARGET_H
#define SLED_ARCH_TARGET_H

#include "common/abi/aarch64.h"

#include <stdbool.h>
#include <stdint.h>

#define TARGET_SLED_SIZE SLED_AARCH64_SIZE
#define TARGET_STUB_SIZE 24
#define TARGET_STUB_HEAD 200 /* bytes of the target's own, before the first stub */
#define TARGET_STUB_REACH (((uintptr_t)128 << 20) - (1 << 16))
#define TARGET_PATCH_STEPS 3
#define TARGET_HAS_FRAME_RECORDS true /* in nearly all code, to show which calls are running */
#define TARGET_BASE_FRAME_SIZE 8      /* the least whose return slot is on the call's own stack */
#define TARGET_CALL_PUSHES 0          /* bytes, by the call instruction */
#define TARGET_UNWINDS false          /* to find the calls that were open before a session */
#define TARGET_DWARF_REGISTERS 32
#define TARGET_DWARF_FP 29
#define TARGET_DWARF_SP 31
#define TARGET_DWARF_FIRST_VECTOR 64
#define TARGET_VECTORS 32

/* Where a call with this `sp` and `frame_size`, as in struct hit, keeps its return address while it
   calls others. */
static inline uintptr_t target_return_slot(uintptr_t sp, uint32_t frame_size)
{
    return sp - (frame_size & 1 << SLED_AARCH64_RETURN_ELSEWHERE_BIT
                     ? frame_size & SLED_AARCH64_RETURN_DEPTH_MASK
                     : frame_size);
}

/* Pointer authentication changes the high half. */
static inline bool target_is_same_address(uint64_t one, uint64_t other)
{
    return (uint32_t)one == (uint32_t)other;
}

/* Whether that call can still return as it would have at its entry. */
static inline bool target_return_is_intact(uintptr_t sp, uint32_t frame_size,
                                           uintptr_t return_address)
{
    return frame_size & 1 << SLED_AARCH64_RETURN_UNKNOWN_BIT ||
           target_is_same_address(*(const volatile uintptr_t *)target_return_slot(sp, frame_size),
                                  return_address);
}

#endif
