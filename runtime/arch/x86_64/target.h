/* x86-64's sizes and limits. */
#ifndef SLED_ARCH_TARGET_H
#define SLED_ARCH_TARGET_H

#include "format/x86_64.h"

#include <stdbool.h>
#include <stdint.h>

#define TARGET_SLED_SIZE SLED_X86_64_SIZE
#define TARGET_STUB_SIZE 16
#define TARGET_STUB_REACH (((uintptr_t)2 << 30) - (1 << 16))
#define TARGET_PATCH_STEPS 4

/* Whether the call that was entered with this stack pointer can still return as it would then. */
static inline bool target_return_is_intact(uintptr_t sp, uintptr_t return_address)
{
    return *(const volatile uintptr_t *)sp == return_address;
}

#endif
