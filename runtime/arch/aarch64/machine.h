/* The few instructions that os/ needs from AArch64. */
#ifndef SLED_ARCH_MACHINE_H
#define SLED_ARCH_MACHINE_H

#include "arch/lp64.h"

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MACHINE_ELF EM_AARCH64
#define MACHINE_LARGEST_PAGE 65536
/* No need to ask: the architecture promises one steady counter for all cores. */
#define MACHINE_MPROTECT_INTERRUPTS false /* other cores' TLBs are told by a broadcast */
#define MACHINE_CLOCK_SOURCE ""
#define MACHINE_VDSO_CLOCK "__kernel_clock_gettime"

/* The kernel discards SVE's state here, so a sled where that is live saves it first. */
static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;

    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline uint64_t machine_counter(void)
{
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline bool machine_counter_is_invariant(void)
{
    return true;
}

/* A compare-and-exchange that no signal can split, since an exception breaks the exclusive pair.
   Other threads see earlier stores first. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes it */
static inline bool machine_replace(uint64_t *word, uint64_t expected, uint64_t value)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);

    const bool replaced = __atomic_compare_exchange_n(word, &expected, value, false,
                                                      __ATOMIC_RELEASE, __ATOMIC_RELAXED);

    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return replaced;
}

static inline void machine_copy_words(uint64_t *to, const uint64_t *from, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

/* Writes `first`, `first` + 1, and so on. */
static inline void machine_number_words(uint64_t *to, uint64_t first, size_t count)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        to[i] = first + i;
}

static inline void machine_relax(void)
{
    __asm__ volatile("isb");
}

static inline uintptr_t machine_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

#endif
