/* Finds the functions that end up with another's body: aliases, and those that GCC folds. */
#ifndef SLED_PLUGIN_SHARING_H
#define SLED_PLUGIN_SHARING_H

#include "gcc.h"

namespace sled
{

/* Call before each pass. */
void watch_for_sharing(const opt_pass &next);

/* The linker names of the others whose calls run this function's body. */
std::set<std::string> other_names(tree function);

} // namespace sled

#endif
