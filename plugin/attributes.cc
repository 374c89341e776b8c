/* The attributes that ask for sleds or forbid them. */
#include "attributes.h"

namespace sled
{
namespace
{

tree accept_on_function(tree *node, tree name, tree /*arguments*/, int /*flags*/, bool *drop)
{
    if (TREE_CODE(*node) != FUNCTION_DECL) {
        warning(OPT_Wattributes, "%qE attribute applies only to functions", name);
        *drop = true;
    }
    return NULL_TREE;
}

constexpr attribute_spec function_attribute(const char *name)
{
    return {name, 0, 0, true, false, false, false, accept_on_function, nullptr};
}

const attribute_spec own_spellings[] = {
    function_attribute("sled_always"),
    function_attribute("sled_never"),
    {},
};

const attribute_spec xray_spellings[] = {
    function_attribute("xray_always_instrument"),
    function_attribute("xray_never_instrument"),
    {},
};

} // namespace

void register_attributes()
{
    register_attributes_in("gnu", own_spellings);
    register_attributes_in("gnu", xray_spellings);
    register_attributes_in("clang", xray_spellings);
}

bool has_attribute(tree declaration, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(declaration)) != NULL_TREE;
}

void add_attribute(tree declaration, const char *name)
{
    if (!has_attribute(declaration, name))
        DECL_ATTRIBUTES(declaration) =
            tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(declaration));
}

bool is_marked_always(tree function)
{
    return has_attribute(function, "sled_always") ||
           has_attribute(function, "xray_always_instrument");
}

bool is_marked_never(tree function)
{
    return has_attribute(function, "sled_never") ||
           has_attribute(function, "xray_never_instrument") ||
           has_attribute(function, "no_instrument_function") || has_attribute(function, "naked");
}

} // namespace sled
