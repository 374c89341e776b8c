/* Sleds on x86-64. common/abi/x86_64.h draws their bytes. */
#include "target/target.h"

#include "common/abi/x86_64.h"
#include "target/liveness.h"
#include "target/registers.h"

#define SPELLED(...) #__VA_ARGS__
#define BYTES(...) "\t.byte " SPELLED(__VA_ARGS__)

namespace sled
{
namespace target
{
namespace
{

/* As in `jmp *-40(%rsp,%rdi,8)`, through a local table that a patched sled would overwrite. */
bool may_tail_call_through_red_zone()
{
    if (cfun->machine->frame.red_zone_size == 0)
        return false;
    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
        if (!CALL_P(insn) || !SIBLING_CALL_P(insn))
            continue;

        const_rtx address = XEXP(XEXP(get_call_rtx_from(insn), 0), 0);
        if (MEM_P(address) && !CONSTANT_P(XEXP(address, 0)))
            return true;
    }
    return false;
}

void note_register(const_rtx reg, LiveState &state)
{
    /* The x87 stack is empty at every call. */
    if (STACK_REGNO_P(REGNO(reg)))
        state.own |= SLED_RECORD_X87;
    else if (MMX_REGNO_P(REGNO(reg)))
        state.across_calls |= SLED_RECORD_X87;
    else if (SSE_REGNO_P(REGNO(reg)))
        state.own |= LIVE_VECTORS;
}

/* As with ms_abi or -fcall-saved-xmm5. */
bool must_keep_a_vector_register()
{
    for (unsigned number = FIRST_SSE_REG; number <= LAST_REX_SSE_REG; number++)
        if (SSE_REGNO_P(number) && !crtl->abi->clobbers_full_reg_p(number))
            return true;
    return cfun->machine->call_abi != SYSV_ABI;
}

/* Code that the compiler never sees may then rely on all of a register, however wide: as with
   -mgeneral-regs-only, -ffixed-xmm5 or a global register variable. */
bool leaves_a_register_to_others()
{
    for (unsigned number = 0; number < FIRST_PSEUDO_REGISTER; number++)
        if (fixed_regs[number] && ((SSE_REGNO_P(number) && !EXT_REX_SSE_REGNO_P(number)) ||
                                   (MMX_REGNO_P(number) && TARGET_MMX)))
            return true;
    return has_no_caller_saved_registers();
}

/* The assembler neither fences nor aligns a branch that follows bytes, which might be its prefix.
 */
bool assembler_rewrites_branches()
{
    static const char *const flags = getenv("COLLECT_AS_OPTIONS");

    return flags && (strstr(flags, "-mlfence-before") || strstr(flags, "-malign-branch") ||
                     strstr(flags, "-mbranches-within"));
}

} // namespace

const char *unsupported()
{
    if (!TARGET_LP64)
        return "only 64-bit x86 code can have sleds; drop -m32, -mx32 or -m16, or the plugin";
    /* Linkers rewrite the first instructions, and a stack segment has no room for a handler. */
    if (flag_split_stack)
        return "code with split stacks cannot have sleds; drop -fsplit-stack, or the plugin";
    return nullptr;
}

const char *obstacle()
{
    if (cfun->machine->func_type != TYPE_NORMAL)
        return "it is an interrupt handler";
    if (crtl->calls_eh_return)
        return "it returns through __builtin_eh_return";
    if (cfun->machine->call_ms2sysv)
        return "it returns through a stub of -mcall-ms2sysv-xlogues";
    if (may_tail_call_through_red_zone())
        return "a tail call may read its target from the red zone; -mno-red-zone avoids that";
    return nullptr;
}

bool must_come_first(rtx_insn *insn)
{
    if (!NONJUMP_INSN_P(insn) || GET_CODE(PATTERN(insn)) != UNSPEC_VOLATILE)
        return false;

    const int operation = XINT(PATTERN(insn), 1);
    return operation == UNSPECV_NOP_ENDBR || operation == UNSPECV_PATCHABLE_AREA;
}

/* Only a lone `ret` can: not `rep ret`, a thunk, or one that GCC prints more around. */
bool can_hold_sled(const rtx_insn *return_insn)
{
    return ANY_RETURN_P(PATTERN(return_insn)) &&
           cfun->machine->function_return_type == indirect_branch_keep && !traps_after_returns() &&
           ix86_instrument_return == instrument_return_none;
}

unsigned max_instruction_size()
{
    return 15;
}

uint32_t frame_size()
{
    /* GCC's offset includes the return address. */
    HOST_WIDE_INT size = cfun->machine->frame.stack_pointer_offset - UNITS_PER_WORD;

    /* It also includes padding for `and $-N, %rsp`, which may turn out to subtract nothing. */
    if (stack_realign_fp)
        size -= crtl->stack_alignment_needed / BITS_PER_UNIT - UNITS_PER_WORD;
    return static_cast<uint32_t>(
        std::min<HOST_WIDE_INT>(std::max<HOST_WIDE_INT>(size, 0), UINT32_MAX));
}

LiveState live_state()
{
    LiveState state = {0, 0};

    if (TARGET_AVX || has_apx_registers())
        state.across_calls = SLED_RECORD_WIDE;
    if (must_keep_a_vector_register())
        state.across_calls |= LIVE_VECTORS;
    if (leaves_a_register_to_others())
        state.across_calls |= LIVE_VECTORS | SLED_RECORD_WIDE;
    note_each_register(note_register, state);
    if (state.own & LIVE_VECTORS && keeps_across_calls(ALL_SSE_REGS))
        state.across_calls |= LIVE_VECTORS;
    return state;
}

const char *nop_text()
{
    return assembler_rewrites_branches() ? BYTES(SLED_X86_64_NOP) "; nop" : BYTES(SLED_X86_64_NOP);
}

const char *text_after_return()
{
    return assembler_rewrites_branches() ? BYTES(SLED_X86_64_AFTER_RET) "; nop"
                                         : BYTES(SLED_X86_64_AFTER_RET);
}

/* nopl label(%rip) */
std::string nop_referring_to(const std::string &label)
{
    return ".byte 0x0f, 0x1f, 0x05\n\t.long " + label + "-.-4";
}

const char *null_relocation()
{
    return "R_X86_64_NONE";
}

} // namespace target
} // namespace sled
