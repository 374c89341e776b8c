/* Finds where sleds go in the final instructions of the function being compiled. */
#include "sites.h"

#include "callee.h"
#include "coroutines.h"
#include "target/target.h"

namespace sled
{
namespace
{

/* The last insn, from `insn` on, that has to stay in front of a sled. Notes do, so that debug
   information covers the sled. A label ends the search: jumps to it must not run the sled. */
rtx_insn *end_of_preamble(rtx_insn *insn)
{
    for (rtx_insn *next = NEXT_INSN(insn); next; insn = next, next = NEXT_INSN(next)) {
        const bool is_note = NOTE_P(next) && NOTE_KIND(next) != NOTE_INSN_SWITCH_TEXT_SECTIONS;

        if (!is_note && !DEBUG_INSN_P(next) && !target::must_come_first(next))
            break;
    }
    return insn;
}

/* Where the unwinder, a non-local goto or __builtin_longjmp comes in. */
std::set<const rtx_insn *> landing_labels()
{
    std::set<const rtx_insn *> labels;

    for (rtx_insn_list *item = nonlocal_goto_handler_labels; item; item = item->next())
        labels.insert(item->insn());
    /* Not every pad in GCC's table is used: a cold one may only be jumped to by a hot one. */
    if (vec_safe_length(cfun->eh->lp_array) > 1)
        for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
            if (NONDEBUG_INSN_P(insn))
                if (const eh_landing_pad_d *pad = get_eh_landing_pad_from_rtx(insn))
                    labels.insert(pad->landing_pad);
    return labels;
}

bool comes_back_past_frames(const rtx_insn *insn)
{
    return CALL_P(insn) &&
           (find_reg_note(insn, REG_SETJMP, NULL_RTX) || calls(insn, "swapcontext"));
}

} // namespace

Sites find_sites()
{
    const std::set<const rtx_insn *> landings = landing_labels();
    Sites sites = {{}, nullptr, 0};
    const auto add = [&](sled_kind kind, sled_form form, rtx_insn *insn) {
        sites.sleds.push_back({kind, form, sites.cold_switch != nullptr, insn});
    };

    add(SLED_KIND_ENTRY, SLED_FORM_NOP, end_of_preamble(get_insns()));
    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
        if (NONDEBUG_INSN_P(insn))
            sites.code_size_bound += target::max_instruction_size();
        if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS)
            sites.cold_switch = insn;
        else if (CALL_P(insn) && SIBLING_CALL_P(insn))
            add(SLED_KIND_TAIL, SLED_FORM_NOP, PREV_INSN(insn));
        else if (returnjump_p(insn) && target::can_hold_sled(insn))
            add(SLED_KIND_EXIT, SLED_FORM_RETURN, insn);
        else if (returnjump_p(insn))
            add(SLED_KIND_EXIT, SLED_FORM_NOP, PREV_INSN(insn));
        /* A leaf has no callees to skip, and may keep data below the stack pointer. */
        else if (!crtl->is_leaf &&
                 (landings.count(insn) != 0 || comes_back_past_frames(insn) || is_done_mark(insn)))
            add(SLED_KIND_LANDING, SLED_FORM_NOP, end_of_preamble(insn));
    }
    return sites;
}

} // namespace sled
