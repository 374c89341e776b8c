/* Sleds on AArch64. common/abi/aarch64.h draws their bytes. */
#include "target/target.h"

#include "common/abi/aarch64.h"
#include "target/liveness.h"
#include "target/registers.h"

namespace sled
{
namespace target
{
namespace
{

void note_register(const_rtx reg, LiveState &state)
{
    const unsigned number = REGNO(reg);

    if (PR_REGNUM_P(number) || number == FFR_REGNUM ||
        (FP_REGNUM_P(number) && aarch64_sve_mode_p(GET_MODE(reg))))
        state.across_calls |= SLED_RECORD_WIDE | LIVE_VECTORS;
    else if (FP_REGNUM_P(number))
        state.own |= LIVE_VECTORS;
}

/* As with -mgeneral-regs-only, -ffixed-v5 or a global register variable. */
bool has_fixed_vector_register()
{
    for (unsigned number = V0_REGNUM; number <= V31_REGNUM; number++)
        if (fixed_regs[number])
            return true;
    return false;
}

/* The greatest value, up to `size`, that has these low bits. */
uint32_t size_ending_in(HOST_WIDE_INT size, HOST_WIDE_INT bits)
{
    const HOST_WIDE_INT step = SLED_AARCH64_RETURN_DEPTH_MASK + UNITS_PER_WORD;

    return static_cast<uint32_t>((std::min<HOST_WIDE_INT>(size, UINT32_MAX) - bits) / step * step +
                                 bits);
}

} // namespace

const char *unsupported()
{
    if (TARGET_ILP32)
        return "only 64-bit code can have sleds; drop -mabi=ilp32, or the plugin";
    if (TARGET_BIG_END)
        return "only little-endian code can have sleds; drop -mbig-endian, or the plugin";
    return nullptr;
}

const char *obstacle()
{
    if (crtl->calls_eh_return)
        return "it returns through __builtin_eh_return";
    /* A system call leaves streaming mode, and the runtime does not save ZA. */
    if (uses_matrix_state())
        return "it may run in SME's streaming mode, or with live ZA state";
    return nullptr;
}

/* By name, since the numbers that patterns have differ between versions. */
bool must_come_first(rtx_insn *insn)
{
    static const std::set<std::string> names = {"bti_c",   "bti_j",   "bti_jc",
                                                "paciasp", "pacibsp", "patchable_area"};

    return NONJUMP_INSN_P(insn) && recog_memoized(insn) >= 0 &&
           names.count(get_insn_name(INSN_CODE(insn))) != 0;
}

bool can_hold_sled(const rtx_insn * /*return_insn*/)
{
    return false;
}

/* A few patterns are several instructions. */
unsigned max_instruction_size()
{
    return 16;
}

uint32_t frame_size()
{
    constexpr HOST_WIDE_INT elsewhere = 1 << SLED_AARCH64_RETURN_ELSEWHERE_BIT;
    constexpr HOST_WIDE_INT unknown = 1 << SLED_AARCH64_RETURN_UNKNOWN_BIT;
    /* Below this, no stack could lie among the variables that a smaller frame_size leaves out. */
    constexpr HOST_WIDE_INT negligible = 1024;
    const aarch64_frame &frame = cfun->machine->frame;
    const HOST_WIDE_INT size = constant_lower_bound(frame.frame_size);
    /* One that never saves x30 makes no calls either. */
    HOST_WIDE_INT depth = std::max<HOST_WIDE_INT>(size, UNITS_PER_WORD);

    if ((known_ge(frame.reg_offset[R30_REGNUM], 0) &&
         !depth_of_saved_register(frame, R30_REGNUM, 0).is_constant(&depth)) ||
        depth > UINT32_MAX)
        return size_ending_in(size, UNITS_PER_WORD | unknown | elsewhere);
    /* With a stack protector, registers are saved above the variables. */
    if (depth <= SLED_AARCH64_RETURN_DEPTH_MASK && size - depth >= negligible)
        return size_ending_in(size, depth | elsewhere);
    return static_cast<uint32_t>(depth);
}

LiveState live_state()
{
    LiveState state = {0, 0};

    /* The other conventions promise a caller more of the vector registers than foreign code keeps.
     */
    if (crtl->abi->id() != ARM_PCS_AAPCS64 || has_fixed_vector_register())
        state.across_calls = LIVE_VECTORS;
    if (crtl->abi->id() == ARM_PCS_SVE || has_fixed_vector_register())
        state.across_calls |= SLED_RECORD_WIDE;
    note_each_register(note_register, state);
    if (state.own & LIVE_VECTORS && keeps_across_calls(FP_REGS))
        state.across_calls |= LIVE_VECTORS;
    return state;
}

const char *nop_text()
{
    return "\tnop";
}

const char *text_after_return()
{
    gcc_unreachable();
}

std::string nop_referring_to(const std::string &label)
{
    return "adrp xzr, " + label;
}

const char *null_relocation()
{
    return "R_AARCH64_NONE";
}

} // namespace target
} // namespace sled
