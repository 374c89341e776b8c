/* Finds the register of a function's first declared integer or pointer parameter. */
#include "argument.h"

#include "attributes.h"
#include "common/abi/map.h"
#include "text.h"

namespace sled
{
namespace
{

/* The space keeps it from clashing with anything in the source. */
const char *const argument_mark = "sled argument";

bool is_integer_or_pointer(const_tree type)
{
    return INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type);
}

tree first_declared(tree function)
{
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter)) {
        tree type = TREE_TYPE(parameter);

        if (DECL_ARTIFICIAL(parameter) || !is_integer_or_pointer(type))
            continue;
        if (!DECL_BY_REFERENCE(parameter))
            return parameter;
        /* As Fortran passes an integer. Its address, or a later one's value, would be taken for it.
         */
        if (POINTER_TYPE_P(type) && is_integer_or_pointer(TREE_TYPE(type)))
            return NULL_TREE;
    }
    return NULL_TREE;
}

tree first_argument(tree function)
{
    for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
        if (has_attribute(parameter, argument_mark))
            return parameter;
    /* An LTO object compiled without the plugin has no marks. A dot in the name means a clone. */
    return strchr(linker_name(function), '.') ? NULL_TREE : first_declared(function);
}

} // namespace

void mark_first_arguments()
{
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    if (tree parameter = first_declared(node->decl))
        add_attribute(parameter, argument_mark);
}

uint8_t first_argument_register(tree function)
{
    tree parameter = first_argument(function);
    const_rtx place = parameter ? DECL_INCOMING_RTL(parameter) : NULL_RTX;

    if (!place || !REG_P(place) || !HARD_REGISTER_P(place) || REG_NREGS(place) != 1)
        return SLED_NO_ARGUMENT;
    return static_cast<uint8_t>(DWARF_FRAME_REGNUM(REGNO(place)));
}

} // namespace sled
