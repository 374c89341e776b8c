/* The few instructions that os/ needs from x86-64. */
#ifndef SLED_ARCH_MACHINE_H
#define SLED_ARCH_MACHINE_H

#include "arch/lp64.h"

#include <cpuid.h>
#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MACHINE_ELF EM_X86_64
#define MACHINE_LARGEST_PAGE 4096
#define MACHINE_MPROTECT_INTERRUPTS true /* every core that runs the process, to flush its TLB */
#define MACHINE_CLOCK_SOURCE "tsc"
#define MACHINE_VDSO_CLOCK "__vdso_clock_gettime"

static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t machine_counter(void)
{
    return __builtin_ia32_rdtsc();
}

static inline bool machine_counter_is_invariant(void)
{
    unsigned a, b, c, d;

    return __get_cpuid(0x80000007, &a, &b, &c, &d) && d & 1 << 8;
}

/* A compare-and-exchange that no signal can split. It need not be atomic between threads. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it */
static inline bool machine_replace(uint64_t *word, uint64_t expected, uint64_t value)
{
    bool replaced;

    __asm__ volatile("cmpxchg %3, %1"
                     : "=@ccz"(replaced), "+m"(*word), "+a"(expected)
                     : "r"(value)
                     : "memory");
    return replaced;
}

/* Copies past the caches, so that the program keeps them. */
void machine_copy_words(uint64_t *to, const uint64_t *from, size_t count);

/* Writes `first`, `first` + 1, and so on. */
void machine_number_words(uint64_t *to, uint64_t first, size_t count);

static inline void machine_relax(void)
{
    __builtin_ia32_pause();
}

static inline uintptr_t machine_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

#endif
