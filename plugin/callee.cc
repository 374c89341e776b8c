/* Finds a call's callee in its RTL. */
#include "callee.h"

#include "text.h"

namespace sled
{

bool calls(const rtx_insn *call, const char *name)
{
    const_rtx callee = XEXP(get_call_rtx_from(call), 0);
    const_rtx address = XEXP(callee, 0);
    /* Through the GOT or a register, only the memory attributes name the callee. */
    tree function = SYMBOL_REF_P(address) ? SYMBOL_REF_DECL(address) : MEM_EXPR(callee);

    return function && TREE_CODE(function) == FUNCTION_DECL &&
           strcmp(linker_name(function), name) == 0;
}

} // namespace sled
