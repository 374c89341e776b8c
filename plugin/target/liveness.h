/* Whether the function being compiled keeps a value in certain registers while a callee runs. GCC's
   own answer has gone with its graph of blocks, so this works back through the instructions. In
   doubt, a register is live. */
#ifndef SLED_PLUGIN_TARGET_LIVENESS_H
#define SLED_PLUGIN_TARGET_LIVENESS_H

#include "gcc.h"

namespace sled
{
namespace target
{

class Liveness
{
  public:
    /* What any call may keep. */
    static HARD_REG_SET across_calls()
    {
        Liveness liveness;

        if (cfun->calls_setjmp || cfun->has_nonlocal_label || crtl->calls_eh_return)
            return ~liveness.kept;
        if (crtl->return_rtx)
            add_mentioned(crtl->return_rtx, liveness.returned);
        while (liveness.sweep())
            continue;
        return liveness.kept;
    }

  private:
    std::map<const_rtx, HARD_REG_SET> at_labels;
    HARD_REG_SET at_any_label = {}, returned = {}, kept = {};

    static void add_mentioned(const_rtx pattern, HARD_REG_SET &registers)
    {
        subrtx_iterator::array_type stack;

        FOR_EACH_SUBRTX(part, stack, pattern, NONCONST)
        {
            if (*part && REG_P(*part) && HARD_REGISTER_P(*part))
                add_to_hard_reg_set(&registers, GET_MODE(*part), REGNO(*part));
        }
    }

    static void sort_registers(const_rtx part, HARD_REG_SET &read, HARD_REG_SET &written)
    {
        const rtx_code code = GET_CODE(part);

        if (code == PARALLEL) {
            for (int i = 0; i < XVECLEN(part, 0); i++)
                sort_registers(XVECEXP(part, 0, i), read, written);
        } else if ((code == SET || code == CLOBBER) && REG_P(XEXP(part, 0))) {
            /* A bare clobber only marks a value as about to be built in parts. */
            if (code == SET) {
                add_mentioned(SET_DEST(part), written);
                add_mentioned(SET_SRC(part), read);
            }
        } else {
            add_mentioned(part, read);
        }
    }

    /* Where an instruction can go, other than to the next. */
    HARD_REG_SET at_targets(rtx_insn *insn)
    {
        if (JUMP_P(insn) && returnjump_p(insn))
            return returned;
        if (JUMP_P(insn) && (simplejump_p(insn) || any_condjump_p(insn)) && JUMP_LABEL(insn) &&
            LABEL_P(JUMP_LABEL(insn)))
            return at_labels[JUMP_LABEL(insn)];
        if (JUMP_P(insn) || can_throw_internal(insn))
            return at_any_label | returned;
        return CALL_P(insn) && SIBLING_CALL_P(insn) ? returned : HARD_REG_SET{};
    }

    void step_back(rtx_insn *insn, HARD_REG_SET &live)
    {
        HARD_REG_SET read = {}, written = {};

        sort_registers(PATTERN(insn), read, written);
        live = (live & ~written) | (at_targets(insn) & ~(CALL_P(insn) ? written : HARD_REG_SET{}));
        if (CALL_P(insn)) {
            live &= ~insn_callee_abi(insn).full_reg_clobbers();
            kept |= live;
            if (CALL_INSN_FUNCTION_USAGE(insn))
                add_mentioned(CALL_INSN_FUNCTION_USAGE(insn), read);
        }
        live |= read;
    }

    /* Returns whether it has learnt anything that an earlier jump may need. */
    bool sweep()
    {
        HARD_REG_SET live = {};
        bool changed = false;

        for (rtx_insn *insn = get_last_insn(); insn; insn = PREV_INSN(insn)) {
            if (BARRIER_P(insn)) {
                CLEAR_HARD_REG_SET(live);
            } else if (LABEL_P(insn)) {
                changed |= !hard_reg_set_subset_p(live, at_labels[insn]);
                at_labels[insn] |= live;
                at_any_label |= live;
            } else if (NONDEBUG_INSN_P(insn)) {
                step_back(insn, live);
            }
        }
        return changed;
    }
};

inline bool keeps_across_calls(reg_class registers)
{
    return hard_reg_set_intersect_p(Liveness::across_calls(), reg_class_contents[registers]);
}

} // namespace target
} // namespace sled

#endif
