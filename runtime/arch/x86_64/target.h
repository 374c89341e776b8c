/* x86-64's sizes and limits. */
#ifndef SLED_ARCH_TARGET_H
#define SLED_ARCH_TARGET_H

#include "common/abi/x86_64.h"

#include <stdbool.h>
#include <stdint.h>

#define TARGET_SLED_SIZE SLED_X86_64_SIZE
#define TARGET_STUB_SIZE 16
#define TARGET_STUB_HEAD 0 /* bytes of the target's own, before the first stub */
#define TARGET_STUB_REACH (((uintptr_t)2 << 30) - (1 << 16))
#define TARGET_PATCH_STEPS 4
#define TARGET_HAS_FRAME_RECORDS false /* in nearly all code, to show which calls are running */
#define TARGET_BASE_FRAME_SIZE 0       /* the least whose return slot is on the call's own stack */
#define TARGET_CALL_PUSHES 8           /* bytes, by the call instruction */
#define TARGET_UNWINDS true            /* to find the calls that were open before a session */
#define TARGET_DWARF_REGISTERS 17
#define TARGET_DWARF_FP 6
#define TARGET_DWARF_SP 7
#define TARGET_DWARF_FIRST_VECTOR 17
#define TARGET_VECTORS 16

/* Where a call with this `sp` and `frame_size`, as in struct hit, keeps its return address. */
static inline uintptr_t target_return_slot(uintptr_t sp, uint32_t frame_size)
{
    (void)frame_size;
    return sp;
}

/* Whether that call can still return as it would have at its entry. */
static inline bool target_return_is_intact(uintptr_t sp, uint32_t frame_size,
                                           uintptr_t return_address)
{
    return *(const volatile uintptr_t *)target_return_slot(sp, frame_size) == return_address;
}

#endif
