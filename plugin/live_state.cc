/* With -fipa-ra a caller keeps values in any register that its callee, compiled earlier, leaves
   alone. So a function's sleds must preserve its callers' registers, known only at the end. */
#include "live_state.h"

#include "target/target.h"

namespace sled
{
namespace
{

struct Function {
    target::LiveState state;
    std::vector<size_t> earlier_callees;
};

std::vector<Function> functions;
std::map<unsigned, size_t> numbers_by_uid;

std::vector<size_t> earlier_callees()
{
    std::vector<size_t> callees;

    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
        /* This is how the register allocator learns the callee: null without -fipa-ra. */
        tree callee = CALL_P(insn) ? get_call_fndecl(insn) : NULL_TREE;
        cgraph_node *node = callee ? cgraph_node::get(callee) : nullptr;

        if (!node)
            continue;

        const auto found = numbers_by_uid.find(DECL_UID(node->ultimate_alias_target()->decl));
        if (found != numbers_by_uid.end())
            callees.push_back(found->second);
    }
    return callees;
}

} // namespace

size_t note_live_state(tree function)
{
    const size_t number = functions.size();

    functions.push_back({target::live_state(), earlier_callees()});
    numbers_by_uid[DECL_UID(function)] = number;
    return number;
}

std::vector<uint8_t> live_state_flags()
{
    std::vector<uint8_t> flags(functions.size());

    for (size_t number = functions.size(); number-- > 0;) {
        const Function &function = functions[number];

        for (const size_t callee : function.earlier_callees)
            functions[callee].state.across_calls |= function.state.across_calls;
        flags[number] = (function.state.own | function.state.across_calls) ^ target::LIVE_VECTORS;
    }
    return flags;
}

} // namespace sled
