/* GCC's front end has made the actor by the time a plugin sees it, so it is known by its name, and
   its frame's fields by theirs. Where they are not found, it is left as any other function. */
#include "coroutines.h"

#include "attributes.h"
#include "callee.h"
#include "common/abi/coroutine.h"
#include "common/text/coroutine.h"
#include "select.h"
#include "text.h"

#define MARK_LABEL ".Lsled_done"

namespace sled
{
namespace
{

struct Frame {
    tree resume_function; /* a field, which is null once the body is done */
    uint32_t index_offset;
};

/* The latest actor to be searched for where it is done. */
struct {
    unsigned uid;
    uint32_t index_offset;
} marked;

bool is_named(tree field, const char *name, const char *before_gcc_11_3)
{
    return TREE_CODE(field) == FIELD_DECL && DECL_NAME(field) &&
           (id_equal(DECL_NAME(field), name) || id_equal(DECL_NAME(field), before_gcc_11_3));
}

bool is_resume_function(tree field)
{
    return is_named(field, "_Coro_resume_fn", "__resume");
}

/* Of the resume index; 0 unless the function is an actor. */
uint32_t find_index_offset(tree function)
{
    tree frame = DECL_ARGUMENTS(function);

    /* Asking for a name mangles it, so that comes last. */
    if (!frame || DECL_CHAIN(frame) || !POINTER_TYPE_P(TREE_TYPE(frame)) ||
        TREE_CODE(TREE_TYPE(TREE_TYPE(frame))) != RECORD_TYPE)
        return 0;
    for (tree field = TYPE_FIELDS(TREE_TYPE(TREE_TYPE(frame))); field; field = DECL_CHAIN(field))
        if (is_named(field, "_Coro_resume_index", "__resume_at") &&
            int_size_in_bytes(TREE_TYPE(field)) == sizeof(uint16_t) && is_actor(function))
            return static_cast<uint32_t>(int_byte_position(field));
    return 0;
}

/* Whether it stores null in the first word of `frame`, which only the end of the body does. */
bool clears_resume_function(gimple *statement, tree frame)
{
    if (!gimple_assign_single_p(statement) || !integer_zerop(gimple_assign_rhs1(statement)))
        return false;

    tree place = gimple_assign_lhs(statement);

    if (TREE_CODE(place) != COMPONENT_REF || !is_resume_function(TREE_OPERAND(place, 1)) ||
        TREE_CODE(TREE_OPERAND(place, 0)) != MEM_REF)
        return false;

    tree pointer = TREE_OPERAND(TREE_OPERAND(place, 0), 0);

    return TREE_CODE(pointer) == SSA_NAME && TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(pointer))) ==
                                                 TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(frame)));
}

/* Made afresh each time, since the plugin has no roots for the garbage collector. */
tree mark_function()
{
    tree type =
        build_function_type_list(void_type_node, ptr_type_node, unsigned_type_node, NULL_TREE);
    tree name = get_identifier("*" MARK_LABEL);

    if (symtab_node *known = symtab_node::get_for_asmname(name))
        return known->decl;

    tree function = build_fn_decl("sled done", type);

    SET_DECL_ASSEMBLER_NAME(function, name);
    TREE_PUBLIC(function) = 0;
    add_attribute(function, "leaf");
    return function;
}

} // namespace

bool is_actor(tree function)
{
    const char *suffix = nullptr;

    return sled_coroutine_part(linker_name(function), &suffix) == SLED_COROUTINE_ACTOR;
}

void keep_actors_whole()
{
    cgraph_node *node = nullptr;

    FOR_EACH_DEFINED_FUNCTION(node)
    {
        tree function = node->decl;

        if (!find_index_offset(function) || is_never_wanted(function))
            continue;
        DECL_UNINLINABLE(function) = 1;
        for (const char *attribute : {"noinline", "noclone", "no_icf"})
            add_attribute(function, attribute);
    }
}

void mark_done(tree function)
{
    /* With -flto, the plugin may not have seen it in time to keep it whole. */
    const uint32_t offset = has_attribute(function, "noinline") ? find_index_offset(function) : 0;
    basic_block block = nullptr;

    if (!offset || is_never_wanted(function))
        return;
    /* Even if it gets no mark, as an endless generator will not. */
    marked = {DECL_UID(function), offset};
    FOR_EACH_BB_FN(block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *store = gsi_stmt(at);

        if (!clears_resume_function(store, DECL_ARGUMENTS(function)))
            continue;

        tree frame = TREE_OPERAND(TREE_OPERAND(gimple_assign_lhs(store), 0), 0);
        gcall *mark = gimple_build_call(mark_function(), 2, frame,
                                        build_int_cst(unsigned_type_node, SLED_COROUTINE_DONE));

        gimple_set_location(mark, gimple_location(store));
        gsi_insert_before(&at, mark, GSI_SAME_STMT);
    }
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    cgraph_edge::rebuild_edges();
}

bool is_done_mark(const rtx_insn *insn)
{
    return marked.index_offset && CALL_P(insn) && !SIBLING_CALL_P(insn) && calls(insn, MARK_LABEL);
}

void remove_done_marks(tree function)
{
    if (!resume_index_offset(function))
        return;
    for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
        if (is_done_mark(insn))
            SET_INSN_DELETED(insn);
}

uint32_t resume_index_offset(tree function)
{
    return marked.uid == DECL_UID(function) ? marked.index_offset : 0;
}

/* Some models of code load the address apart from the call, so it has to exist. */
void finish_done_marks()
{
    if (marked.index_offset)
        fputs("\t.pushsection .text.sled_done,\"ax\",%progbits\n\t.balign 4\n" MARK_LABEL
              ":\tret\n\t.popsection\n",
              asm_out_file);
}

} // namespace sled
