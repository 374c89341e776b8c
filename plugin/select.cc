/* Decides whether the user wants sleds in a function: attributes first, then lists, then size. */
#include "select.h"

#include "attributes.h"
#include "common/abi/map.h"
#include "options.h"
#include "text.h"

namespace sled
{
namespace
{

/* Leaves out debug insns and the markers that produce no code. */
unsigned long count_instructions()
{
    unsigned long count = 0;

    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
        if (NONDEBUG_INSN_P(insn) && get_attr_min_length(insn) > 0)
            count++;
    return count;
}

Choice choose_by_size()
{
    const unsigned long minimum = options().min_instructions;
    if (minimum == 0)
        return {true, 0, "by default"};

    const unsigned long count = count_instructions();
    const std::string size =
        std::to_string(count) + (count == 1 ? " instruction, " : " instructions, ");

    if (count >= minimum)
        return {true, 0, size + "enough for min-instructions"};
    if (!options().ignore_loops && mark_dfs_back_edges())
        return {true, 0, size + "but it has a loop"};
    return {false, 0, size + "fewer than min-instructions"};
}

Listed find_in_lists(tree function)
{
    if (options().list.is_empty())
        return Listed::no;

    const char *name = linker_name(function);
    const char *source = DECL_SOURCE_FILE(function);

    return options().list.find(name, options().list.has_readable_names() ? demangled(name) : "",
                               source ? source : "");
}

} // namespace

bool is_always_wanted(tree function)
{
    return !is_marked_never(function) &&
           (is_marked_always(function) || find_in_lists(function) >= Listed::always);
}

bool is_never_wanted(tree function)
{
    return is_marked_never(function) ||
           (!is_marked_always(function) && find_in_lists(function) == Listed::never);
}

Choice choose(tree function)
{
    if (is_marked_never(function))
        return {false, 0, "an attribute says never"};

    const Listed listed = find_in_lists(function);

    if (listed == Listed::always_with_argument)
        return {true, SLED_RECORD_ALWAYS | SLED_RECORD_LOG_ARGUMENT, "a list says always"};
    if (is_marked_always(function))
        return {true, SLED_RECORD_ALWAYS, "an attribute says always"};
    if (listed == Listed::always)
        return {true, SLED_RECORD_ALWAYS, "a list says always"};
    if (listed == Listed::never)
        return {false, 0, "a list says never"};
    return choose_by_size();
}

} // namespace sled
