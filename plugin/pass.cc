/* One pass adds sleds just before `shorten`, where the returns and tail calls are final and no
   optimisation is left to disturb. Another writes the record once the code is out. A third marks
   coroutines, straight after inlining, while their stores are still as the front end made them. */
#include "pass.h"

#include "argument.h"
#include "coroutines.h"
#include "live_state.h"
#include "map.h"
#include "options.h"
#include "select.h"
#include "sites.h"
#include "target/target.h"
#include "text.h"

namespace sled
{
namespace
{

/* From the first pass to the second. It has no sleds if the function got none. */
Record pending;

/* That of the code before it. `place` may be a debug note, in none: -fcompare-debug would mind. */
basic_block block_after(rtx_insn *place)
{
    for (; place; place = PREV_INSN(place))
        if (NONDEBUG_INSN_P(place) || LABEL_P(place) || NOTE_INSN_BASIC_BLOCK_P(place))
            return BLOCK_FOR_INSN(place);
    return nullptr;
}

void insert_text_after(rtx_insn *place, const std::string &text)
{
    /* With no location of its own, the text leaves the line table alone. */
    rtx body = gen_rtx_ASM_INPUT_loc(VOIDmode, ggc_strdup(text.c_str()), BUILTINS_LOCATION);
    rtx_insn *insn = emit_insn_after_noloc(body, place, nullptr);

    /* When tuning for Atom, GCC looks up the block and the registers of each insn near a `lea`. */
    set_block_for_insn(insn, block_after(place));
    df_insn_rescan(insn);
    /* Else -fnon-call-exceptions would think that the function can throw. */
    make_reg_eh_region_note_nothrow_nononlocal(insn);
}

/* Without location views the assembler holds a line back until the next instruction, and a sled
   given as bytes is none. The function's address would then have the previous function's line. */
std::string starting_a_line(const std::string &label)
{
    if (debug_info_level == DINFO_LEVEL_NONE || debug_variable_location_views)
        return label;
    return ".loc_mark_labels 1; " + label + " .loc_mark_labels 0;";
}

/* Backwards, since two sleds may follow the same insn. */
void insert_sleds(const Sites &sites, size_t number)
{
    for (size_t index = sites.sleds.size(); index-- > 0;) {
        const Site &site = sites.sleds[index];
        const std::string plain = sled_label(number, index) + ":";
        const std::string label = site.kind == SLED_KIND_ENTRY ? starting_a_line(plain) : plain;

        /* A return's label follows it, since the assembler may put fences or padding in front. */
        insert_text_after(site.insn,
                          label + (site.form == SLED_FORM_RETURN ? target::text_after_return()
                                                                 : target::nop_text()));
    }
    if (sites.cold_switch)
        insert_text_after(sites.cold_switch, cold_label(number) + ":");
}

const char *beyond_limits(const Sites &sites)
{
    if (sites.sleds.size() > SLED_MAX_SLEDS)
        return "it needs more than 65535 sleds; split it";
    if (sites.code_size_bound > UINT32_MAX >> SLED_WORD_OFFSET_SHIFT)
        return "it may be larger than 64 MiB; split it";
    return nullptr;
}

/* Why a wanted function cannot have sleds, or null. Warns where the user would be surprised. */
const char *find_obstacle(tree function, const Choice &choice, const Sites &sites)
{
    const char *limit = beyond_limits(sites);
    const char *obstacle = limit ? limit : target::obstacle();

    if (limit || (obstacle && (choice.flags & SLED_RECORD_ALWAYS)))
        warning_at(DECL_SOURCE_LOCATION(function), 0, "sled: no sleds in %qs: %s",
                   linker_name(function), obstacle);
    return obstacle;
}

void explain(tree function, size_t sleds, const char *reason)
{
    if (!options().verbose)
        return;

    const expanded_location place = expand_location(DECL_SOURCE_LOCATION(function));
    const char *name = linker_name(function);
    const std::string readable = demangled(name);

    fprintf(stderr, "sled: %s:%d: %s: %s sled%s: %s\n", place.file ? place.file : "<built-in>",
            place.line, identifier_to_locale(readable.empty() ? name : readable.c_str()),
            sleds == 0 ? "no" : std::to_string(sleds).c_str(), sleds == 1 ? "" : "s", reason);
}

void add_sleds(tree function)
{
    const size_t number = note_live_state(function);
    const Choice choice = choose(function);

    pending = {};
    if (!choice.wanted)
        return explain(function, 0, choice.reason.c_str());

    const Sites sites = find_sites();
    if (const char *obstacle = find_obstacle(function, choice, sites))
        return explain(function, 0, obstacle);

    insert_sleds(sites, number);
    pending.number = number;
    pending.sleds = sites.sleds;
    pending.flags = choice.flags | (sites.cold_switch ? SLED_RECORD_COLD_PART : 0);
    pending.frame_size = target::frame_size();
    pending.argument = first_argument_register(function);
    pending.resume_index_offset = resume_index_offset(function);
    if (is_actor(function))
        pending.flags |= SLED_RECORD_COROUTINE;
    explain(function, sites.sleds.size(), choice.reason.c_str());
}

void finish_code(tree function)
{
    add_sleds(function);
    remove_done_marks(function);
}

void add_record(tree function)
{
    if (!pending.sleds.empty())
        write_record(function, pending);
}

template <typename Base, opt_pass_type kind> class Pass : public Base
{
  public:
    Pass(const char *pass_name, void (*action)(tree))
        : Base({kind, pass_name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g), act(action)
    {
    }

    unsigned int execute(function *current) override
    {
        act(current->decl);
        return 0;
    }

  private:
    void (*act)(tree);
};

using RtlPass = Pass<rtl_opt_pass, RTL_PASS>;
using TreePass = Pass<gimple_opt_pass, GIMPLE_PASS>;

} // namespace

void register_passes(const char *plugin_name)
{
    register_pass_info passes[] = {
        {new TreePass("sled_marks", mark_done), "ehdisp", 1, PASS_POS_INSERT_BEFORE},
        {new RtlPass("sled", finish_code), "shorten", 1, PASS_POS_INSERT_BEFORE},
        {new RtlPass("sled_map", add_record), "final", 1, PASS_POS_INSERT_AFTER},
    };

    for (register_pass_info &pass : passes)
        register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &pass);
}

} // namespace sled
