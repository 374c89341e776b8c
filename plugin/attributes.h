/* The attributes that ask for sleds or forbid them. */
#ifndef SLED_PLUGIN_ATTRIBUTES_H
#define SLED_PLUGIN_ATTRIBUTES_H

#include "gcc.h"

namespace sled
{

void register_attributes();

bool has_attribute(tree declaration, const char *name);
void add_attribute(tree declaration, const char *name);

bool is_marked_always(tree function);
bool is_marked_never(tree function);

} // namespace sled

#endif
