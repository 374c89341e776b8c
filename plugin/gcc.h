/* The only file that includes GCC's headers, and the place for differences between its versions. */
#ifndef SLED_PLUGIN_GCC_H
#define SLED_PLUGIN_GCC_H

/* GCC's headers poison names that these use, so they come first. */
#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <fnmatch.h>
#include <iconv.h>

#include <gcc-plugin.h>

#include <bversion.h>
#if BUILDING_GCC_MAJOR < 11
#error "Sled needs GCC 11 or later"
#endif

#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
#include <gimple.h>
#include <df.h>
#include <memmodel.h>
#include <tm_p.h>
#include <stringpool.h>
#include <attribs.h>
#include <cfganal.h>
#include <cgraph.h>
#include <context.h>
#include <diagnostic-core.h>
#include <pretty-print.h>
#include <emit-rtl.h>
#include <regs.h>
#include <function-abi.h>
#include <except.h>
#include <output.h>
#include <insn-config.h>
#include <recog.h>
#include <rtl-iter.h>
#include <tree-pass.h>
#include <gimple-iterator.h>
#include <ssa.h>
#include <tree-into-ssa.h>
#include <varasm.h>

/* libiberty's demangler is in every compiler, but its header is not among the plugin headers. */
extern "C" char *cplus_demangle_v3(const char *mangled, int options);

namespace sled
{

constexpr int demangle_with_parameters = 3; /* DMGL_PARAMS | DMGL_ANSI */

/* Registers [[scope::name]]. GCC keeps the table, which ends with an empty entry. */
template <size_t size>
void register_attributes_in(const char *scope, const attribute_spec (&table)[size])
{
#if BUILDING_GCC_MAJOR >= 14
    register_scoped_attributes({scope, {table, size - 1}});
#else
    register_scoped_attributes(table, scope);
#endif
}

/* How far below the incoming stack pointer an AArch64 frame saves a register. The fix for
   CVE-2023-4039, which some builds of every version have, changed what the offsets count from. */
template <typename Frame>
auto depth_of_saved_register(const Frame &frame, unsigned number, int /*preferred*/)
    -> decltype(frame.bytes_above_hard_fp)
{
    return frame.frame_size - frame.reg_offset[number];
}

template <typename Frame>
poly_int64 depth_of_saved_register(const Frame &frame, unsigned number, long /*otherwise*/)
{
    return frame.hard_fp_offset + frame.below_hard_fp_saved_regs_size - frame.reg_offset[number];
}

/* Whether the function being compiled may have AArch64's SME state, which came with GCC 14. */
inline bool uses_matrix_state()
{
#ifdef TARGET_NON_STREAMING
    return !TARGET_NON_STREAMING || TARGET_ZA;
#else
    return false;
#endif
}

/* Whether this run of the compiler writes machine code, and not just its LTO form. */
inline bool emits_code()
{
    if (flag_wpa || flag_syntax_only)
        return false;
    return (in_lto_p && flag_incremental_link != INCREMENTAL_LINK_LTO) || !flag_lto ||
           flag_fat_lto_objects;
}

#ifdef TARGET_80387 /* x86-64 */

inline bool has_no_caller_saved_registers()
{
#if BUILDING_GCC_MAJOR >= 14
    return cfun->machine->call_saved_registers == TYPE_NO_CALLER_SAVED_REGISTERS;
#else
    return cfun->machine->no_caller_saved_registers;
#endif
}

/* Whether the function may use r16 to r31. */
inline bool has_apx_registers()
{
#if BUILDING_GCC_MAJOR >= 14
    return TARGET_APX_EGPR;
#else
    return false;
#endif
}

/* Whether -mharden-sls puts a trap after each return. */
inline bool traps_after_returns()
{
#if BUILDING_GCC_VERSION >= 11003
    return ix86_harden_sls & harden_sls_return;
#else
    return false;
#endif
}

#endif

} // namespace sled

#endif
