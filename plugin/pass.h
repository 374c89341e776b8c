/* The passes that add sleds to each function and write its record. */
#ifndef SLED_PLUGIN_PASS_H
#define SLED_PLUGIN_PASS_H

namespace sled
{

void register_passes(const char *plugin_name);

} // namespace sled

#endif
