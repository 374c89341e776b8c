/* Keeps chosen functions whole: an inlined call has no sleds, and a folded function has another's.
 */
#include "inlining.h"

#include "attributes.h"
#include "common/text/glob.h"
#include "options.h"
#include "select.h"
#include "text.h"

namespace sled
{
namespace
{

/* Takes the globs that match out of `unmatched`. */
bool matches_noinline(tree function, std::set<std::string> &unmatched)
{
    if (options().noinline_globs.empty())
        return false;

    const char *name = linker_name(function);
    const std::string readable = demangled(name);
    const sled_glob_subject subject = {name, readable.empty() ? nullptr : readable.c_str(),
                                       nullptr};
    bool matched = false;

    for (const std::string &glob : options().noinline_globs) {
        if (sled_glob_matches({glob.data(), glob.size()}, &subject)) {
            unmatched.erase(glob);
            matched = true;
        }
    }
    return matched;
}

} // namespace

void prevent_folding()
{
    std::set<std::string> unmatched;
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    if (is_always_wanted(node->decl) || matches_noinline(node->decl, unmatched))
        add_attribute(node->decl, "no_icf");
}

void prevent_inlining()
{
    const std::vector<std::string> &globs = options().noinline_globs;
    std::set<std::string> unmatched(globs.begin(), globs.end());
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    {
        tree function = node->decl;
        const bool chosen = matches_noinline(function, unmatched) || is_marked_always(function);

        /* An always_inline function may not compile, or exist, any other way. */
        if (chosen && !has_attribute(function, "always_inline")) {
            DECL_UNINLINABLE(function) = 1;
            add_attribute(function, "noinline");
        }
    }
    /* Not a warning: one set of flags serves many files, and most lack the function. */
    if (options().verbose)
        for (const std::string &glob : unmatched)
            fprintf(stderr, "sled: %s: noinline=%s matches no function\n", main_input_filename,
                    glob.c_str());
}

} // namespace sled
