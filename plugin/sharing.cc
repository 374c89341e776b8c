/* GCC's ICF pass keeps no account of what it folds, so the call graph is compared before and after.
   The names go into an attribute, which clones inherit and LTO carries to where the code is made.
 */
#include "sharing.h"

#include "text.h"

namespace sled
{
namespace
{

/* The space keeps it from clashing with anything in the source. */
const char *const other_name_mark = "sled other name";

/* Nodes and edges go by their uids, since the pass deletes some. */
struct Call {
    int edge;
    int callee;
};

struct Body {
    std::string name;
    std::vector<Call> calls;
};

std::map<int, Body> before_folding;
/* Functions whose address matters keep it, and become a call of their twin. */
std::set<int> wrappers;

std::vector<Call> calls_of(cgraph_node *node)
{
    std::vector<Call> calls;

    for (cgraph_edge *edge = node->callees; edge; edge = edge->next_callee)
        calls.push_back({edge->get_uid(), edge->callee->ultimate_alias_target()->get_uid()});
    return calls;
}

/* The same for a function's clones, and for the variants of a constructor or destructor. */
std::string source_name(const std::string &name)
{
    const std::string original = name.substr(0, name.find('.'));
    const std::string readable = demangled(original.c_str());

    return readable.empty() ? original : readable;
}

void add_name(cgraph_node *node, const std::string &name)
{
    tree function = node->decl;

    if (source_name(name) == source_name(linker_name(function)))
        return;

    tree text = build_string(static_cast<unsigned>(name.size() + 1), name.c_str());

    DECL_ATTRIBUTES(function) =
        tree_cons(get_identifier(other_name_mark), build_tree_list(NULL_TREE, text),
                  DECL_ATTRIBUTES(function));
}

/* An ifunc is an alias of its resolver in form only. */
void note_aliases()
{
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    if (node->alias && !node->cpp_implicit_alias && !node->transparent_alias && !node->symver &&
        !node->ifunc_resolver && !node->ultimate_alias_target()->ifunc_resolver)
        add_name(node->ultimate_alias_target(), linker_name(node->decl));
}

void remember_bodies()
{
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    if (!node->alias)
        before_folding[node->get_uid()] = {linker_name(node->decl), calls_of(node)};
}

/* Pairs of a function and the one that it was folded into. */
using Folds = std::set<std::pair<int, int>>;

void find_folds_at(cgraph_node *node, const Body &before, Folds &folds)
{
    std::map<int, int> callees;
    bool has_old_calls = false;

    if (node->alias)
        folds.emplace(node->get_uid(), node->ultimate_alias_target()->get_uid());
    for (const Call &call : calls_of(node))
        callees[call.edge] = call.callee;
    for (const Call &call : before.calls) {
        const auto now = callees.find(call.edge);

        has_old_calls |= now != callees.end();
        if (now != callees.end() && now->second != call.callee)
            folds.emplace(call.callee, now->second);
    }
    if (node->icf_merged && callees.size() == 1 && !has_old_calls)
        wrappers.insert(node->get_uid());
}

/* Twins call twins. Where a caller was folded too, no edge is left to show its callee's fate. */
void add_folded_callees(int folded, int kept, Folds &folds)
{
    const auto first = before_folding.find(folded), second = before_folding.find(kept);

    if (first == before_folding.end() || second == before_folding.end() ||
        first->second.calls.size() != second->second.calls.size())
        return;
    for (size_t i = 0; i < first->second.calls.size(); i++) {
        const int from = first->second.calls[i].callee, to = second->second.calls[i].callee;

        if (from != to && folds.emplace(from, to).second)
            add_folded_callees(from, to, folds);
    }
}

/* Follows folds to the function that has the body now; null if none has. */
cgraph_node *survivor(int uid, const Folds &folds, const std::map<int, cgraph_node *> &bodies)
{
    for (size_t steps = 0; steps <= folds.size(); steps++) {
        const auto next = folds.lower_bound({uid, INT_MIN});

        if (bodies.count(uid) != 0)
            return bodies.at(uid);
        if (next == folds.end() || next->first != uid)
            break;
        uid = next->second;
    }
    return nullptr;
}

void note_folds()
{
    std::map<int, cgraph_node *> bodies;
    cgraph_node *node = nullptr;
    Folds folds;

    FOR_EACH_DEFINED_FUNCTION(node)
    {
        const auto before = before_folding.find(node->get_uid());

        if (before == before_folding.end())
            continue;
        find_folds_at(node, before->second, folds);
        if (node->icf_merged && !node->alias && wrappers.count(node->get_uid()) == 0)
            bodies[node->get_uid()] = node;
    }
    for (const std::pair<int, int> &fold : Folds(folds))
        add_folded_callees(fold.first, fold.second, folds);
    for (const std::pair<int, int> &fold : folds)
        if (cgraph_node *kept = survivor(fold.second, folds, bodies))
            if (before_folding.count(fold.first) != 0)
                add_name(kept, before_folding[fold.first].name);
    before_folding.clear();
}

/* Most wrappers get their twin inlined, and so have a body of their own again. */
void note_wrappers()
{
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    if (wrappers.count(node->get_uid()) != 0 && node->callees && node->callees->inline_failed)
        add_name(node->callees->callee->ultimate_alias_target(), linker_name(node->decl));
    wrappers.clear();
}

} // namespace

/* Nothing is marked before the folding, which would take different attributes for a difference. */
void watch_for_sharing(const opt_pass &next)
{
    static enum {
        early,
        folding,
        folded,
        inlining,
        late
    } stage;

    if (stage == late || (stage == early && next.type != IPA_PASS))
        return;
    if (stage == inlining) {
        note_wrappers();
        stage = late;
        return;
    }

    const bool inlines = strcmp(next.name, "inline") == 0;

    if (stage == early && strcmp(next.name, "icf") == 0) {
        remember_bodies();
        stage = folding;
    } else if (stage == folding || (stage == early && inlines)) {
        note_folds();
        note_aliases();
        stage = folded;
    }
    if (inlines)
        stage = inlining;
}

std::set<std::string> other_names(tree function)
{
    std::set<std::string> names;

    for (tree item = DECL_ATTRIBUTES(function); (item = lookup_attribute(other_name_mark, item));
         item = TREE_CHAIN(item))
        names.insert(TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(item))));
    return names;
}

} // namespace sled
