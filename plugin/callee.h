/* What a call instruction leads to. */
#ifndef SLED_PLUGIN_CALLEE_H
#define SLED_PLUGIN_CALLEE_H

#include "gcc.h"

namespace sled
{

/* Whether it is known to lead to the function of that linker name. */
bool calls(const rtx_insn *call, const char *name);

} // namespace sled

#endif
