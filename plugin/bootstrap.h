/* Writes the constructor and destructor of common/abi/module.h. */
#ifndef SLED_PLUGIN_BOOTSTRAP_H
#define SLED_PLUGIN_BOOTSTRAP_H

#include "gcc.h"

namespace sled
{

/* `runtime_folder` may be empty. */
void write_bootstrap(const std::string &descriptor, const std::string &runtime_folder);

} // namespace sled

#endif
