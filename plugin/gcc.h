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

#include <backend.h>
#include <target.h>
#include <rtl.h>
#include <tree.h>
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
#include <rtl-iter.h>
#include <tree-pass.h>
#include <varasm.h>

/* libiberty's demangler is in every compiler, but its header is not among the plugin headers. */
extern "C" char *cplus_demangle_v3(const char *mangled, int options);

namespace sled
{

constexpr int demangle_with_parameters = 3; /* DMGL_PARAMS | DMGL_ANSI */

/* Registers [[scope::name]]. GCC keeps the table, which ends with an empty entry. */
inline void register_attributes_in(const char *scope, const attribute_spec *table)
{
    register_scoped_attributes(table, scope);
}

/* Whether this run of the compiler writes machine code, and not just its LTO form. */
inline bool emits_code()
{
    if (flag_wpa || flag_syntax_only)
        return false;
    return (in_lto_p && flag_incremental_link != INCREMENTAL_LINK_LTO) || !flag_lto ||
           flag_fat_lto_objects;
}

} // namespace sled

#endif
