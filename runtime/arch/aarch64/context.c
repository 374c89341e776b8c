/* Recognises AArch64 signal frames and fibers, and finds return addresses on the stack. */
#include "arch/context.h"

#include "registers.h"
#include "target.h"

#include <string.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum {
    STACK_ALIGNMENT = 16,
    LINK_REGISTER = 30,
    SMALLEST_STACK = 1 << 10,
    /* From a caller's stack pointer up to its frame record. */
    FRAME_RECORD_REACH = 64 << 10,
    FIRST_RECORD_MAGIC = 0x46508001, /* of the vector registers, which every signal frame has */
    /* The largest signal frame, with SVE, and what the tracer may have on the stack above it. */
    SIGNAL_FRAME_REACH = 32 << 10,
};

#define OPCODE_BTI_C 0xd503245fU
#define OPCODE_NOP 0xd503201fU

/* What a handler finds at its stack pointer. */
struct signal_frame {
    siginfo_t information;
    ucontext_t saved;
};

/* For context_call_preserving. */
bool context_has_sve;

void context_init(void)
{
    context_has_sve = getauxval(AT_HWCAP) & HWCAP_SVE;
}

/* How far down from `high` the stack can be read, but no further than `low`. */
static uintptr_t readable_from(uintptr_t low, uintptr_t high)
{
    while (high > low && system_readable(high - 1))
        high = round_down(high - 1, page_size);
    return high > low ? high : low;
}

static bool is_signal_frame(uintptr_t at)
{
    const ucontext_t *saved = &((const struct signal_frame *)at)->saved;

    return *(const uint32_t *)saved->uc_mcontext.__reserved == FIRST_RECORD_MAGIC &&
           !saved->uc_link;
}

/* The first signal frame from `low` up that interrupted code whose stack pointer was at most
 * `high`. */
static const struct signal_frame *next_signal_frame(uintptr_t low, uintptr_t high)
{
    for (uintptr_t at = round_up(low, STACK_ALIGNMENT); at + sizeof(struct signal_frame) <= high;
         at += STACK_ALIGNMENT) {
        const struct signal_frame *frame = (const struct signal_frame *)at;
        const mcontext_t *registers = &frame->saved.uc_mcontext;

        if (is_signal_frame(at) && registers->sp >= (uintptr_t)(frame + 1) && registers->sp <= high)
            return frame;
    }
    return NULL;
}

/* A leaf never saves x30, and others hold it there before their prologue and after their epilogue.
 */
bool context_is_interrupted(const struct hit *entry, uintptr_t sp)
{
    const uintptr_t reach = (uintptr_t)entry->frame_size + SIGNAL_FRAME_REACH;

    if (entry->sp - sp < sizeof(struct signal_frame))
        return false;

    const uintptr_t low = readable_from(entry->sp - sp < reach ? sp : entry->sp - reach, entry->sp);

    for (const struct signal_frame *frame = next_signal_frame(low, entry->sp); frame;
         frame = next_signal_frame((uintptr_t)frame + STACK_ALIGNMENT, entry->sp)) {
        /* At one of its own sleds, the stub has pushed it. */
        if (target_is_same_address(frame->saved.uc_mcontext.regs[LINK_REGISTER],
                                   entry->return_address) ||
            target_is_same_address(((const uintptr_t *)entry->sp)[-1], entry->return_address))
            return true;
    }
    return false;
}

/* From an alternate stack at `sp`: whether a signal's frame there has that call's x30. */
static bool is_interrupted_from(const struct hit *entry, uintptr_t sp)
{
    uintptr_t high = round_down(sp, page_size);

    while (high < sp + SIGNAL_FRAME_REACH && system_readable(high))
        high += page_size;
    for (uintptr_t at = sp; at + sizeof(struct signal_frame) <= high; at += STACK_ALIGNMENT) {
        const mcontext_t *registers = &((const struct signal_frame *)at)->saved.uc_mcontext;

        if (is_signal_frame(at) &&
            entry->sp - registers->sp <= entry->frame_size + SIGNAL_FRAME_REACH &&
            target_is_same_address(registers->regs[LINK_REGISTER], entry->return_address))
            return true;
    }
    return false;
}

/* Each function of a chain of tail calls saves x30 in a place of its own, so this has to search. */
bool context_call_goes_on(const struct hit *entry, const struct hit *hit)
{
    const uintptr_t reach = (uintptr_t)entry->frame_size + SIGNAL_FRAME_REACH;

    if (hit->sp == entry->sp)
        return hit_kind(hit) != SLED_EVENT_ENTRY || hit->return_address == entry->return_address;

    const uintptr_t low =
        readable_from(entry->sp - hit->sp < reach ? hit->sp : entry->sp - reach, entry->sp);

    for (const uintptr_t *word = (const uintptr_t *)entry->sp; (uintptr_t)--word >= low;)
        if (target_is_same_address(*word, entry->return_address))
            return true;
    return entry->sp - hit->sp >= reach && is_interrupted_from(entry, hit->sp);
}

/* Another call from the same caller would come with the frame pointer that this one saved. */
bool context_starts_within(const struct hit *entry, const struct hit *hit)
{
    const uintptr_t saved = target_return_slot(entry->sp, entry->frame_size) - sizeof saved;

    return hit_kind(hit) == SLED_EVENT_ENTRY && entry->frame_size >= SMALLEST_STACK &&
           !target_is_same_address(hit->return_address, entry->return_address) &&
           hit_frame_pointer(hit) - hit->sp >= FRAME_RECORD_REACH && system_readable(saved) &&
           *(const uintptr_t *)saved - hit->sp < FRAME_RECORD_REACH;
}

static bool instruction_is(const uint32_t *code, uint32_t mask, uint32_t expected)
{
    return system_readable((uintptr_t)code) && (*code & mask) == expected;
}

enum caller context_caller(uintptr_t return_address)
{
    const uint32_t *code = (const uint32_t *)return_address;

    if (return_address % sizeof *code || !system_readable(return_address))
        return return_address < page_size ? CALLER_NEW_STACK : CALLER_ORDINARY;
    /* mov x8, #SYS_rt_sigreturn; svc #0 */
    if (*code == 0xd2801168 && instruction_is(code + 1, UINT32_MAX, 0xd4000001))
        return CALLER_SIGNAL;
    /* What makecontext's function returns to: in some versions a hint; then mov x0, x19; cbnz x0;
       b exit. */
    code += *code == OPCODE_BTI_C || *code == OPCODE_NOP;
    return instruction_is(code, UINT32_MAX, 0xaa1303e0) &&
                   instruction_is(code + 1, 0xff00001f, 0xb5000000) &&
                   instruction_is(code + 2, 0xfc000000, 0x14000000)
               ? CALLER_NEW_STACK
               : CALLER_ORDINARY;
}

stack_t context_signal_stack(uintptr_t sp)
{
    return ((const struct signal_frame *)sp)->saved.uc_stack;
}

bool context_holds_signal_frame(uintptr_t low, uintptr_t high, signal_mask mask)
{
    /* The mask tells a live frame from the remains of one that has returned. */
    for (const struct signal_frame *frame = next_signal_frame(low, high); frame;
         frame = next_signal_frame((uintptr_t)frame + STACK_ALIGNMENT, high))
        if (frame->saved.uc_sigmask.__val[0] != mask)
            return true;
    return false;
}
