/* Recognises x86-64 signal frames and fibers, and sizes the processor's saved state. */
#include "arch/context.h"

#include "target.h"
#include "xsave.h"

#include <string.h>
#include <ucontext.h>

enum {
    /* x87, SSE, AVX and AVX-512; and APX's registers. Not protection keys, nor AMX's large tiles,
       which compiled code never keeps across a call. */
    SAVED_COMPONENTS = 0xe7 | 1 << 19,
};

/* For context_call_preserving. With no components it uses fxsave. */
uint32_t context_components;
uint64_t context_area_size = XSAVE_LEAST_SIZE;

static struct xsave_component describe_component(unsigned number)
{
    unsigned a, b, c, d;

    __cpuid_count(0xd, number, a, b, c, d);
    return (struct xsave_component){.size = a, .offset = b};
}

void context_init(void)
{
    unsigned a, b, c, d;

    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    context_area_size = xsave_area_size(a & SAVED_COMPONENTS, describe_component);
    context_components = a & SAVED_COMPONENTS;
}

bool context_call_goes_on(const struct hit *entry, const struct hit *hit)
{
    (void)hit;
    return system_readable(entry->sp) &&
           target_return_is_intact(entry->sp, entry->frame_size, entry->return_address);
}

/* The call instruction fills the slot. */
bool context_is_interrupted(const struct hit *entry, uintptr_t sp)
{
    (void)entry, (void)sp;
    return false;
}

/* The return address lies between. */
bool context_starts_within(const struct hit *entry, const struct hit *hit)
{
    (void)entry, (void)hit;
    return false;
}

static bool code_is(uintptr_t address, const uint8_t *bytes, size_t size)
{
    return system_readable(address + size - 1) && memcmp((const void *)address, bytes, size) == 0;
}

enum caller context_caller(uintptr_t return_address)
{
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const uint8_t signal_return[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
    /* What makecontext's function returns to: mov %rbx, %rsp; mov (%rsp), %rdi */
    static const uint8_t context_end[] = {0x48, 0x89, 0xdc, 0x48, 0x8b, 0x3c, 0x24};

    if (!system_readable(return_address))
        return return_address < page_size ? CALLER_NEW_STACK : CALLER_ORDINARY;
    if (*(const uint8_t *)return_address != signal_return[0])
        return CALLER_ORDINARY;
    if (code_is(return_address, signal_return, sizeof signal_return))
        return CALLER_SIGNAL;
    return code_is(return_address, context_end, sizeof context_end) ? CALLER_NEW_STACK
                                                                    : CALLER_ORDINARY;
}

stack_t context_signal_stack(uintptr_t sp)
{
    return ((const ucontext_t *)(sp + sizeof sp))->uc_stack;
}

bool context_holds_signal_frame(uintptr_t low, uintptr_t high, signal_mask mask)
{
    const size_t frame_size = sizeof(uintptr_t) + offsetof(ucontext_t, uc_sigmask) + sizeof mask;

    for (uintptr_t at = round_up(low, sizeof at); at + frame_size <= high; at += sizeof at) {
        const ucontext_t *saved = (const ucontext_t *)(at + sizeof at);
        const uintptr_t registers = (uintptr_t)saved->uc_mcontext.fpregs;

        /* The mask tells a live frame from the remains of one that has returned. */
        if (!saved->uc_link && registers > at && registers < high &&
            (uintptr_t)saved->uc_mcontext.gregs[REG_RSP] > registers &&
            saved->uc_sigmask.__val[0] != mask &&
            context_caller(*(const uintptr_t *)at) == CALLER_SIGNAL)
            return true;
    }
    return false;
}
